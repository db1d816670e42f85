"""The measures of parses. Each has an `EachParseStratum` step, which `hollow` runs."""

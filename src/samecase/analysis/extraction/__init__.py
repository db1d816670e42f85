"""Whether parses hold still, are true to the document, and keep edits in their place."""

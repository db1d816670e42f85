"""Other people's logs as decisions tables."""

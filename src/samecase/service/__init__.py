"""The web application of `samecase serve`. Internal; its HTTP API is public."""

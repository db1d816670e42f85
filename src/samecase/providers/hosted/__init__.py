"""Models behind a chat API, one module for each service."""

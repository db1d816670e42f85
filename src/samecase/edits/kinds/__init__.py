"""One module for each built-in kind of edit. pyproject.toml registers them."""

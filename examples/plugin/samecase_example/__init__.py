"""An example of a plug-in for samecase. pyproject.toml registers its three kinds."""

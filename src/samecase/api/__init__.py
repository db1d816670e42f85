"""Puts the layers together. Import the public names from `samecase` itself."""

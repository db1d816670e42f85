"""The built-in limits.

To add one, write a `LimitDefinition` and the function that measures it in a module here, and
register the definition under `samecase.limits` in pyproject.toml.
"""

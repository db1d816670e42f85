"""One module for each built-in measure, or for a few that share a computation.

A module declares a `MeasureDeclaration`, and pyproject.toml registers it under the measure's name
in the entry-point group `samecase.measures`. Nothing else has to change.
"""

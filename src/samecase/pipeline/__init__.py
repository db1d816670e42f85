"""The stages from a study file to its findings."""

"""Named, deterministic changes to a case."""

"""From decisions to a verdict on a release. Internal."""

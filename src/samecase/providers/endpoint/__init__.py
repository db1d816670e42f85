"""The user's own HTTP service: JSON or an upload, answered at once or by polling."""

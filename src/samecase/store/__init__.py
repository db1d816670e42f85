"""SQLite: the add-only record of every call, and the service's database. Internal."""

"""Has other tools write the logs in tests/fixtures/logs. That folder's README has the commands."""

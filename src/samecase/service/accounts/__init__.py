"""Who may use the service: users and their passwords, sessions, and the tokens of programs."""

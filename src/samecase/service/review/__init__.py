"""A candidate's way through the service: from intake, through people's review, to erasure."""

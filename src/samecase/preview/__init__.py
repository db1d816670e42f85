"""What a study would send, shown before anything is spent."""

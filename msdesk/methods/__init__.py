"""Every algorithm, one to a file, in four families."""

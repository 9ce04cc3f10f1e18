"""What the jobs have found, by file and by name. Each lookup is recorded as a read of the running query."""

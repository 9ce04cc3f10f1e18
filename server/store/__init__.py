"""What the jobs have found, by file and by name, and the record of who has read what."""

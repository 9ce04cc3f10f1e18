"""Joining the facts of all files into the names that Python sees, and those to the code that does their work."""

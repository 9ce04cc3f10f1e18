"""The facts of all files, and joining them into the names that Python sees."""

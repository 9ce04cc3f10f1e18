"""The user's Python environment, read and never run: where it is, what is installed, and which sources are fetched."""

"""Giving a binding another name in Python, on both sides of the boundary. Nothing here writes a file."""

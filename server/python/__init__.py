"""What an expression in Python is, and which bindings each file uses."""

"""Which site in Python code denotes which binding. The resolver decides, and what it has decided is stored."""

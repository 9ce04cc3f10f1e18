"""The three ways in. Each converts a request, asks the Navigator, and converts the answer."""

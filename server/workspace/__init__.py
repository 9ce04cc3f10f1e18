"""Which files there are, what they say, and when they change."""

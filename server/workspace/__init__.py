"""Which files there are, what they say, and keeping the index in step with them."""

"""Which files there are, what they say, and the jobs that read them."""

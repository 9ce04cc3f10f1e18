"""One function for each question, from a position to plain values."""

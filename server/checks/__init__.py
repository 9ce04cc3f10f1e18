"""Breaks across the boundary that no compiler sees. A rule speaks only when it is sure."""

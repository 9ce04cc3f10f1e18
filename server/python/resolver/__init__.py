"""Evaluating Python expressions as Python would, as far as it takes to tell whether they are native."""

"""Cython. A file is translated into Python of the same length, and what that leaves out is kept as declarations."""

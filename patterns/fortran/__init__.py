"""Fortran in both its forms, and f2py's signature files, which are written like it."""

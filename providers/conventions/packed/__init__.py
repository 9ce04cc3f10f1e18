"""Packed-function registries and reflected objects, as TVM, DGL and MXNet have them.

Both languages register functions under dotted names and look them up, and both tie classes to type keys.
"""

from . import native, python

NATIVE_PROVIDER = native.PROVIDER
PYTHON_PROVIDER = python.PROVIDER

from ._core import Pot, Shelf, fire

__all__ = ["Pot", "Shelf", "fire"]

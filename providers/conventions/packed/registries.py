"""The registries in which the two languages meet."""

from ...facts import Registry

CONVENTION = "packed"
FUNCTIONS = Registry(family="functions")
OBJECTS = Registry(family="objects")


def object_with_key(key: str) -> Registry:
    """The class with the type key `kiln.Pot`, which holds its fields and methods."""
    return Registry(key, family="object")

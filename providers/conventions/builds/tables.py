"""Tables of TOML files."""

from typing import TypeVar

import msgspec

Table = TypeVar("Table", bound=msgspec.Struct)


def table_in(text: str, name: str, shape: type[Table]) -> Table:
    """The table of this dotted name. It is empty in a file that the build would refuse too."""
    if name.rpartition(".")[2] not in text:
        return shape()
    import tomllib  # here, since every worker would pay for the import and few read TOML

    try:
        table: object = tomllib.loads(text)
        for key in name.split("."):
            table = msgspec.convert(table, dict[str, object]).get(key, {})
        return msgspec.convert(table, shape)
    except (ValueError, RecursionError):
        return shape()

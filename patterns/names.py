"""Qualified names. Whatever the language writes between their parts, an outline has `::` there."""

from .expression import pattern

_WORD_OF_NAME = pattern(r"[A-Z]++ (?![a-z]) \d*+ | [A-Z]+ (?= [A-Z][a-z] ) | [A-Z]?+ [a-z\d]++")
_NAMESPACE_MACRO = pattern(r"[A-Z\d_]*? (?: NAMESPACE | _NS (?! [A-Z] ) ) [A-Z\d_]*+")


def last_part(name: str) -> str:
    """`size` for `kiln::Shelf::size`."""
    return name.rpartition("::")[2]


def scope_part(name: str) -> str:
    """`Shelf` for `kiln::Shelf::size`."""
    return last_part(name.rpartition("::")[0])


def ends_with(name: str, tail: str, separator: str = "::") -> bool:
    """`kiln::Shelf::size` ends with `Shelf::size`, and not with `elf::size`."""
    return f"{separator}{name}".endswith(f"{separator}{tail}")


def is_namespace_macro(part: str) -> bool:
    """`KILN_NAMESPACE`, which the build or a header defines."""
    return _NAMESPACE_MACRO.fullmatch(part) is not None


def words_of_name(name: str) -> list[str]:
    """`HTTP`, `Error` and `code` of `HTTPError_code`. A digit stays with the letters before it."""
    return _WORD_OF_NAME.findall(name)


def folded(name: str) -> str:
    """`layernorm` for `layer_norm` and `LayerNorm`."""
    return name.lower().replace("_", "")


def snake_case(name: str) -> str:
    return "_".join(words_of_name(name)).lower()

"""Native types such as `vector<Shelf>` as trees of names, without the `const`, `*` and `&` that Python does not see."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from .expression import pattern
from .names import last_part
from .record import Record

_TOKEN = pattern(r"void [ ]? \* | long [ ] double | (?: :: | \w )++ | [<>,(]")
_DECORATION = frozenset(("const", "volatile", "typename", "struct", "class", "enum", "mutable", "template"))
_SIZED_INTEGER = pattern(r"(?: std:: )? u? int (8 | 16 | 32 | 64) _t")
_SIZES = {
    "char": 1,
    "bool": 1,
    "_Bool": 1,
    "short": 2,
    "int": 4,
    "float": 4,
    **dict.fromkeys(("double", "long long", "size_t", "ssize_t", "intptr_t", "uintptr_t", "ptrdiff_t"), 8),
}
_DEEPEST = 12


class Type(NamedTuple):
    name: str
    arguments: tuple["Type", ...] = ()

    def __str__(self) -> str:
        return f"{self.name}<{','.join(map(str, self.arguments))}>" if self.arguments else self.name

    @property
    def last(self) -> str:
        return last_part(self.name)

    def substitute(self, values: Mapping[str, "Type"]) -> "Type":
        if self.name in values:
            return values[self.name]
        return Type(self.name, tuple(argument.substitute(values) for argument in self.arguments))


class TypeNames(NamedTuple):
    """What some types are to Python, by their last names. A language has its own, and a convention may add more."""

    pointers: tuple[str, ...] = ()  # `shared_ptr<Pot>` is a `Pot`
    optionals: tuple[str, ...] = ()  # `optional<Pot>` is one or None
    variants: tuple[str, ...] = ()
    sequences: tuple[str, ...] = ()  # `vector<Pot>` is a list of them
    sets: tuple[str, ...] = ()
    mappings: tuple[str, ...] = ()
    tuples: tuple[str, ...] = ()
    dereferences: tuple[str, ...] = ()  # the methods that give what a pointer points to
    elements: tuple[str, ...] = ()  # the methods that give an element of a sequence or a mapping
    # Annotations, as in `("string", "str")`. A key may also be qualified, or have its first argument: `Vec<u8>`.
    in_python: tuple[tuple[str, str], ...] = ()
    as_parameters: tuple[tuple[str, str], ...] = ()  # the same, where more is accepted than is returned


class Derivation(Record, frozen=True):
    """A type that other files may be needed for: start at `type` and take each member in `steps`.

    With no `type`, the first step is a function or a constructor. The step `[]` takes an element, and `*` makes an
    iterator. One that `is_guess` is good enough for a jump, and not for a stub.
    """

    type: str
    steps: tuple[str, ...] = ()
    is_guess: bool = False


@lru_cache(maxsize=4096)
def parse_types(text: str) -> tuple[Type, ...]:
    """The types in a list such as `const Shelf& a, std::vector<int> b`."""
    return _parse_list(_TOKEN.findall(text)[::-1], 0)


def parse_type(text: str) -> Type:
    return next(iter(parse_types(text)), Type(""))


def _parse_list(tokens: list[str], depth: int) -> tuple[Type, ...]:
    types: list[Type] = []
    current: Type | None = None
    while tokens and (token := tokens.pop()) != ">":
        if token == ",":
            types.append(current or Type(""))
            current = None
        elif token == "<":
            arguments = _parse_list(tokens, depth + 1) if depth < _DEEPEST else ()
            current = current and Type(current.name, arguments)
        elif token.startswith("::") and current and current.arguments:
            current = Type(current.name + token, current.arguments)
        elif current is None and token not in _DECORATION and token != "(":
            current = Type(token.removeprefix("::"))
    return (*types, current) if current else tuple(types)


def size_of_number(type_: str) -> tuple[int, bool]:
    """The bytes of a C type on 64-bit systems, or 0 if they differ or it is no number; and whether it is floating."""
    words = [word for word in type_.split() if word not in ("const", "volatile", "signed", "unsigned")] or ["int"]
    name = " ".join(words[:-1] if len(words) > 1 and words[-1] == "int" else words)
    sized = _SIZED_INTEGER.fullmatch(name)
    return (int(sized[1]) // 8 if sized else _SIZES.get(name, 0)), name in ("float", "double")

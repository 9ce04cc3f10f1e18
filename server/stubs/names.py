"""How one stub spells types, and the imports that this takes."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...patterns.python.types import ELLIPSIS
from ..bindings.owners import Owner
from ..bindings.python_types import PythonType, spelled
from .contents import Member

INCOMPLETE = "_typeshed.Incomplete"
# From these, names are imported. Any other package is imported whole, as `numpy` is.
_FROM_IMPORTED = ("_typeshed", "collections.abc", "typing", "typing_extensions")
_ALWAYS_THERE = (*_FROM_IMPORTED, "builtins", "datetime", "decimal", "enum", "pathlib")
_MAY_BE_ABSENT = "  # type: ignore"


class Home(NamedTuple):
    """Where a class is declared: `Shelf.Row` in `kiln._core`."""

    module: str
    path: tuple[str, ...]


class Names:
    """A member may have the name of a type, as a method `list` does. The type is then imported under another."""

    def __init__(self, module: str, members: Iterable[Member], home_of: Callable[[Owner], Home | None]) -> None:
        self._module, self._home_of = module, home_of
        self._at_top = {each.name for each in members}
        self._in_classes = set(_names_in_classes(members))
        self._imports: dict[tuple[str, str], str] = {}  # for a module and a name in it, or none, the local name

    def annotation(self, type_: PythonType, hiding: frozenset[str] = frozenset()) -> str:
        """`hiding` are the members of the class that it stands in."""
        if not all(self.can_name(each, hiding) for each in type_.options):
            return self.imported(INCOMPLETE)
        return spelled(type_, lambda each: self._name_of(each, hiding) or self.imported(INCOMPLETE))

    def imported(self, dotted: str) -> str:
        """`Sequence` for `collections.abc.Sequence`, and `list` for `list`."""
        module, _, name = dotted.rpartition(".")
        if not module:
            return self.imported(f"builtins.{name}") if name in self._at_top | self._in_classes else name
        if module in _FROM_IMPORTED:
            return self._local(module, name)
        return f"{self._local(module, '')}.{name}"

    def class_name(self, class_: Owner, hiding: frozenset[str] = frozenset()) -> str:
        """Empty if it cannot be named."""
        home = self._home_of(class_)
        if home is None or (home.module == self._module and home.path[0] in hiding):
            return ""
        outermost = home.path[0] if home.module == self._module else self._local(home.module, home.path[0])
        return ".".join((outermost, *home.path[1:]))

    def import_lines(self) -> list[str]:
        whole, by_module = list[str](), dict[str, list[str]]()
        for (module, name), local in sorted(self._imports.items()):
            alias = "" if local == (name or module) else f" as {local}"
            if name:
                by_module.setdefault(module, []).append(name + alias)
            else:
                whole.append(f"import {module}{alias}{_remark(module)}")
        return [*whole, *(_from_import(module, names) for module, names in by_module.items())]

    def can_name(self, type_: PythonType, hiding: frozenset[str]) -> bool:
        return type_.is_known and (isinstance(type_.of, str) or bool(self.class_name(type_.of, hiding)))

    def _name_of(self, type_: PythonType, hiding: frozenset[str]) -> str:
        if not type_.is_known:
            return ""
        if not isinstance(type_.of, str):
            return self.class_name(type_.of, hiding)
        return type_.of if type_.of in ("None", ELLIPSIS) else self.imported(type_.of)

    def _local(self, module: str, name: str) -> str:
        if (module, name) not in self._imports:
            others = {local for (_, other), local in self._imports.items() if other or name}
            local, taken = name or module, self._at_top | self._in_classes | others
            while local.partition(".")[0] in taken:
                local = local.replace(".", "_") + "_"
            self._imports[module, name] = local
        return self._imports[module, name]


def _names_in_classes(members: Iterable[Member]) -> Iterator[str]:
    for class_ in (each for each in members if each.form == "class"):
        yield from (each.name for each in class_.members)
        yield from _names_in_classes(class_.members)


def _from_import(module: str, names: list[str]) -> str:
    return f"from {module} import {', '.join(names)}{_remark(module)}"


def _remark(module: str) -> str:
    return "" if module in _ALWAYS_THERE else _MAY_BE_ABSENT

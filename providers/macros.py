"""The macros of headers that files need in order to be read: the one thing that crosses files before linking."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, takewhile

import msgspec

from ..patterns.cpp.expand import Shared
from ..patterns.cpp.macros import Macro, leading_to, read_macro
from ..patterns.cpp.mask import definitions
from ..patterns.expression import occurrences
from ..patterns.needles import Needles
from . import NATIVE

__all__ = ["Macro", "MacroTable", "defined_in", "leads_to_binding"]


def leads_to_binding(macro: Macro) -> bool | None:
    """None for a macro that a provider reads as it stands."""
    if any(provider.reserved and provider.reserved.fullmatch(macro.name) for provider in NATIVE):
        return None
    if macro.parameters is None and macro.body.startswith("("):  # a value, such as a type behind a cast
        return False
    if any(macro.gives_parameter_to(provider.naming_calls) for provider in NATIVE):
        return True
    return macro.writes_row or bool(_markers().found_in("." + macro.body.replace("( ", "(")))


@cache
def _markers() -> Needles:
    return Needles(marker for provider in NATIVE for marker in provider.markers)


def defined_in(text: str) -> list[Macro]:
    macros = map(read_macro, definitions(text))
    return [
        macro
        for macro in macros
        if macro and macro.body and not macro.body[0].isdigit() and leads_to_binding(macro) is not None
    ]


class MacroTable(msgspec.Struct, dict=True):
    """Each name has its definitions, with their files. The `active` names are expanded wherever they stand.

    Of those, the `binding` ones lead to a binding, and the others to a definition that an outline must have.
    """

    definitions: dict[str, list[tuple[list[bytes], Macro]]] = {}
    active: frozenset[str] = frozenset()
    binding: frozenset[str] = frozenset()

    @classmethod
    def of(cls, headers: Mapping[str, Sequence[Macro]]) -> "MacroTable":
        macros = [(path, macro) for path in sorted(headers) for macro in headers[path]]
        everything = [macro for _, macro in macros]
        binding = leading_to(everything, lambda macro: bool(leads_to_binding(macro)))
        active = binding | leading_to(everything, lambda macro: macro.defines_something)
        chosen = _worth_expanding(everything, active)
        definitions: dict[str, list[tuple[list[bytes], Macro]]] = {}
        for path, macro in macros:
            if macro in chosen:
                definitions.setdefault(macro.name, []).append((_parts(path), macro))
        return cls(definitions, frozenset(each.name for each in active), frozenset(each.name for each in binding))

    def seen_from(self, path: str, text: str) -> Shared:
        """The macros that this text names, and those that they use. Of several definitions, the nearest."""
        macros: dict[str, Macro] = {}
        pending = [name for name in self._names.found_in(text) if occurrences(text, name)]
        active = self.active.intersection(pending)
        while pending:
            name = pending.pop()
            if name not in macros and name in self.definitions:
                macros[name] = _nearest(self.definitions[name], path)
                pending += macros[name].words
        return Shared(macros, active)

    @cached_property
    def _names(self) -> Needles:
        return Needles(self.definitions)


def _worth_expanding(macros: list[Macro], active: set[Macro]) -> set[Macro]:
    """The active macros, the lists that may apply one, and those that any of these spell names with."""
    names = {macro.name for macro in active}
    others = [macro for macro in macros if macro.name not in names]
    spelling: dict[str, list[Macro]] = {}
    for macro in others:
        if macro.spells_name and not macro.applies_parameter:
            spelling.setdefault(macro.name, []).append(macro)
    pasting = leading_to(chain.from_iterable(spelling.values()), lambda macro: "#" in macro.body)
    chosen = active | pasting | {macro for macro in others if macro.applies_parameter}
    pending = list(chosen)
    while pending:
        used = [macro for word in pending.pop().words for macro in spelling.pop(word, ())]
        chosen.update(used)
        pending += used
    return chosen


def _nearest(definitions: list[tuple[list[bytes], Macro]], path: str) -> Macro:
    folders = _parts(path)

    def shared_folders(definition: tuple[list[bytes], Macro]) -> int:
        header, _ = definition
        pairs = zip(header, folders, strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    _, macro = max(definitions, key=shared_folders)
    return macro


def _parts(path: str) -> list[bytes]:
    """As bytes, since a file's name need not be Unicode."""
    return path.encode(errors="surrogatepass").replace(b"\\", b"/").split(b"/")

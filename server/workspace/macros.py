"""The macros of headers that files need in order to be read: the one thing that crosses files before linking."""

import zlib
from collections.abc import Mapping
from functools import cache, cached_property

import msgspec

from ...patterns.cpp.expand import Shared
from ...patterns.cpp.macros import Macro, leading_to, read_macro
from ...patterns.cpp.mask import mask
from ...patterns.cpp.source import NativeSource
from ...patterns.expression import WORD, occurrences
from ...patterns.needles import Needles
from ...providers import NATIVE
from ..paths import nearness


def leads_to_binding(macro: Macro) -> bool | None:
    """None for a macro that a provider reads as it stands."""
    if any(provider.reserved and provider.reserved.fullmatch(macro.name) for provider in NATIVE):
        return None
    if macro.parameters is None and macro.body.startswith("("):  # a value, such as a type behind a cast
        return False
    return macro.writes_row or bool(_markers().found_in("." + macro.body.replace("( ", "(")))


@cache
def _markers() -> Needles:
    return Needles(marker for provider in NATIVE for marker in provider.markers)


def defined_in(text: str) -> list[Macro]:
    macros = map(read_macro, mask(text).directives if "define" in text else ())
    return [
        macro
        for macro in macros
        if macro and macro.body and not macro.body[0].isdigit() and leads_to_binding(macro) is not None
    ]


class MacroTable(msgspec.Struct, dict=True):
    """Each name has its definitions, with their files. The `active` names lead to a binding."""

    definitions: dict[str, list[tuple[str, Macro]]] = {}
    active: frozenset[str] = frozenset()

    @classmethod
    def of(cls, headers: Mapping[str, list[Macro]]) -> "MacroTable":
        macros = [(path, macro) for path in sorted(headers) for macro in headers[path]]
        chosen = leading_to((macro for _, macro in macros), lambda macro: bool(leads_to_binding(macro)))
        active = frozenset(macro.name for macro in chosen)
        spelling: dict[str, list[Macro]] = {}
        for _, macro in macros:
            if macro.name not in active and macro.applies_parameter:
                chosen.add(macro)
            elif macro.name not in active and macro.spells_name:
                spelling.setdefault(macro.name, []).append(macro)
        chosen |= leading_to((m for ms in spelling.values() for m in ms), lambda macro: "#" in macro.body)
        pending = list(chosen)
        while pending:
            used = [macro for word in WORD.findall(pending.pop().body) for macro in spelling.pop(word, ())]
            chosen.update(used)
            pending += used
        definitions: dict[str, list[tuple[str, Macro]]] = {}
        for path, macro in macros:
            if macro in chosen:
                definitions.setdefault(macro.name, []).append((path, macro))
        return cls(definitions, active)

    @cached_property
    def digest(self) -> int:
        return digest(self)

    def seen_from(self, path: str, text: str) -> Shared:
        """The macros that this text names, and those that they use. Of several definitions, the nearest."""
        macros: dict[str, Macro] = {}
        pending = [name for name in self._names.found_in(text) if occurrences(text, name)]
        active = self.active.intersection(pending)
        while pending:
            name = pending.pop()
            if name not in macros and name in self.definitions:
                macros[name] = max(self.definitions[name], key=lambda entry: nearness(entry[0], path))[1]
                pending += WORD.findall(macros[name].body)
        return Shared(macros, active)

    def source(self, path: str, text: str) -> NativeSource:
        return NativeSource(text, self.seen_from(path, text), leads_to_binding)

    @cached_property
    def _names(self) -> Needles:
        return Needles(self.definitions)


def digest(value: object) -> int:
    return zlib.crc32(msgspec.msgpack.encode(value, order="deterministic"))

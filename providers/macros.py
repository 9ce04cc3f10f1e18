"""What files need of others in order to be read: their macros, and the interfaces that wrap them."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, takewhile

import msgspec

from ..patterns.cpp.expand import Shared
from ..patterns.cpp.macros import Macro, leading_to, read_macro
from ..patterns.cpp.mask import definitions
from ..patterns.languages import CPP, HEADERS, Language, language_of
from ..patterns.needles import Needles
from . import NATIVE, PARSED
from .interfaces import Interface, Wrappings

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


def defined_in(path: str, text: str) -> list[Macro]:
    """Those that other files may use."""
    language = language_of(path)
    if language and language.macros:
        return language.macros(text)
    macros = map(read_macro, definitions(text)) if path.endswith(HEADERS) else ()
    return [
        macro
        for macro in macros
        if macro and macro.body and not macro.body[0].isdigit() and leads_to_binding(macro) is not None
    ]


class Macros(msgspec.Struct, dict=True):
    """One language's. Each name has its definitions, with their files. The `active` ones are expanded anywhere."""

    definitions: dict[str, list[tuple[list[bytes], Macro]]] = {}
    active: frozenset[str] = frozenset()

    @classmethod
    def of(cls, macros: list[tuple[str, Macro]], chosen: set[Macro], active: set[Macro]) -> "Macros":
        definitions: dict[str, list[tuple[list[bytes], Macro]]] = {}
        for path, macro in macros:
            if macro in chosen:
                definitions.setdefault(macro.name, []).append((_parts(path), macro))
        return cls(definitions, frozenset(each.name for each in active))

    def seen_from(self, path: str, text: str) -> Shared:
        """The macros that this text names, and those that they use. Of several definitions, the nearest."""
        macros: dict[str, Macro] = {}
        pending = sorted(self._names.found_in(text))
        active = self.active.intersection(pending)
        while pending:
            name = pending.pop()
            if name not in macros and name in self.definitions:
                macros[name] = _nearest(self.definitions[name], path)
                pending += macros[name].words
        return Shared(macros, active)

    @cached_property
    def _names(self) -> Needles:
        return Needles(self.definitions, whole_words=True)


class MacroTable(msgspec.Struct):
    """Of the headers' active macros, the `binding` ones lead to a binding, and the others to a definition."""

    of_headers: Macros = msgspec.field(default_factory=Macros)
    binding: frozenset[str] = frozenset()
    by_language: dict[str, Macros] = {}
    wrappings: Wrappings = msgspec.field(default_factory=Wrappings)

    @classmethod
    def of(cls, files: Mapping[str, Sequence[Macro]], interfaces: Mapping[str, Sequence[Interface]]) -> "MacroTable":
        by_language: dict[Language | None, list[tuple[str, Macro]]] = {}
        for path in sorted(path for path in files if files[path]):
            by_language.setdefault(language_of(path), []).extend((path, macro) for macro in files[path])
        of_headers = by_language.pop(CPP, [])
        everything = [macro for _, macro in of_headers]
        binding = leading_to(everything, lambda macro: bool(leads_to_binding(macro)))
        active = binding | leading_to(everything, lambda macro: macro.defines_something)
        return cls(
            Macros.of(of_headers, _worth_expanding(everything, active), active),
            frozenset(each.name for each in binding),
            {language.name: _of_language(language, own) for language, own in by_language.items() if language},
            Wrappings.of(interfaces),
        )

    def seen_from(self, path: str, text: str) -> Shared:
        language = language_of(path)
        own = self.of_headers if language is CPP else self.by_language.get(language.name) if language else None
        return own.seen_from(path, text) if own else Shared({}, frozenset())


def _of_language(language: Language, macros: list[tuple[str, Macro]]) -> Macros:
    """Those that its providers want, those that use one of these, and those that apply a macro which they are given."""
    everything = [macro for _, macro in macros]
    active = leading_to(everything, lambda macro: any(each.wants(macro) for each in PARSED[language]))
    return Macros.of(macros, active | {macro for macro in everything if macro.applies_macro}, active)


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

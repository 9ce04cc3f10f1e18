"""The last resort: a name that no binding has, but that stands as a string in the sources of its native module.

Projects add names through helpers, wrapper classes and tables of their own. An answer from here is marked as a guess.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.languages import defines_bindings, language_of
from ...patterns.python import nodes
from ...patterns.python.nodes import Expression
from ...patterns.python.scopes import STAR
from ...patterns.text import Span
from ...providers.facts import Binding, Extension, Fact, Registry, Routine
from ..bindings.owners import Owner, home_of
from ..project import Place, Project
from ..python.resolver import imports, natives
from ..python.resolver.values import Module, NativeObject, Value, known

_ROW_START = pattern(r'(?r) \{ \s*+ "')  # backwards from the name in {"HOT", 1280}
_COMPARED = pattern(r'(?r) (?: (?: cmp | Compare\w* | Equal\w* ) \s*+ \( [^;()]* | [=!]= \s*+ ) "')  # strcmp(mode, "
_TRANSLATED = pattern(r'" \s*+ , \s*+ "[\w-]*+" \s*+ \}')  # what follows the first name in {"UTF8", "utf_8"}
_MOST_IMPORTS = 8  # through which a name is followed back to its native module


class _Taken(NamedTuple):
    """`Cone.PLAIN` of the module `owner`."""

    owner: Owner
    names: tuple[str, ...]


class _Source(NamedTuple):
    """A file to search from `start` on. The functions of one that is never handed a module add nothing to it."""

    path: str
    start: int = 0
    only_tables: bool = False


def guess(project: Project, path: str, site: Expression) -> list[Place]:
    for taken in _taken(project, path, site, 0):
        if place := _find(project, taken):
            return [place]
    return []


def strings_in(project: Project, path: str, holding: str) -> list[tuple[str, Span]]:
    """Those of a native file that end in this name."""
    language, text = language_of(path), project.sources.text(path)
    if not (language and language.strings and holding in text):
        return []
    ending = (span for span in language.strings(text) if text.endswith(holding, *span))
    return [(text[start:end], (end - len(holding), end)) for start, end in ending]


def _taken(project: Project, path: str, node: Expression, depth: int) -> Iterator[_Taken]:
    """What the expression takes from native modules and classes, if Python does not define it."""
    resolver = project.resolver
    if depth > _MOST_IMPORTS:
        return
    if isinstance(node, nodes.Name):
        yield from _in_file(project, path, node.name, node.at, depth)
    elif isinstance(node, nodes.Attribute):
        receivers = known(natives.opened(resolver, resolver.evaluate(path, node.value)))
        for receiver in receivers:
            yield from _from_receiver(project, receiver, node.name, depth)
        if not receivers:
            for owner, names in _taken(project, path, node.value, depth + 1):
                yield _Taken(owner, (*names, node.name))


def _in_file(project: Project, path: str, name: str, at: int, depth: int) -> Iterator[_Taken]:
    """Where a name was imported from, by itself or by a star."""
    resolver = project.resolver
    definitions = resolver.definitions(path, name, at).definitions
    for definition in definitions:
        match definition.value:
            case nodes.Attribute(nodes.Import()):
                yield from _taken(project, path, definition.value, depth + 1)
            case _:
                pass
    if not definitions and not known(resolver.lookup(path, name, at)):
        for star in resolver.sources.module(path).body.definitions.get(STAR, ()):
            for receiver in known(natives.opened(resolver, resolver.evaluate(path, star.value))):
                yield from _from_receiver(project, receiver, name, depth + 1)


def _from_receiver(project: Project, receiver: Value, name: str, depth: int) -> Iterator[_Taken]:
    resolver = project.resolver
    if depth > _MOST_IMPORTS or name.startswith("__"):
        return
    if isinstance(receiver, NativeObject) and not isinstance(receiver.owner, Registry):
        yield _Taken(receiver.owner, (name,))
    elif isinstance(receiver, Module) and receiver.source:
        yield from _in_file(project, receiver.source, name, resolver.sources.module(receiver.source).end, depth + 1)
    elif isinstance(receiver, Module) and not resolver.modules.child(receiver, name):
        yield from (_Taken(owner, (name,)) for owner in imports.likeliest_extensions(resolver, receiver))


def _find(project: Project, taken: _Taken) -> Place | None:
    linker, (owner, names) = project.linker, taken
    label = ".".join((*linker.structure.names(owner)[:1], *names)) + " (a guess)"
    for source in _sources(project, owner):
        span: Span | None = (source.start, source.start)
        for name in names:
            span = span and next((each for each in _naming(project, source, name) if each >= span), None)
        if span:
            return Place(source.path, span, label)
    return None


def _naming(project: Project, source: _Source, name: str) -> Iterator[Span]:
    """`"Crack"` or `"kiln.Crack"`, unless that is known to name something else, such as a method or a keyword."""
    path, text = source.path, project.sources.text(source.path)
    for string, span in strings_in(project, path, name):
        is_dotted = string.endswith(f".{name}") and " " not in string
        if string == name and source.only_tables and not _ROW_START.match(text, 0, span[0]):
            continue
        is_known = (
            span in _of_bindings(project, path) or _COMPARED.match(text, 0, span[0]) or _TRANSLATED.match(text, span[1])
        )
        if is_dotted or (string == name and not is_known):
            yield span


def _of_bindings(project: Project, path: str) -> set[Span]:
    """Where the file names a binding or a parameter."""
    links = project.linker.in_file(path)
    signatures = (link.binding.signature for link in links if link.file == path)
    keywords = (each.mark for signature in signatures if signature for each in signature.parameters if each.mark)
    return {project.store.facts.span(path, mark) for mark in (*keywords, *(link.mark for link in links))}


def _sources(project: Project, owner: Owner) -> Iterator[_Source]:
    """A class's file after its name, or a module's file and those beside it."""
    linker = project.linker
    links = linker.structure.standing_for.get(owner, [])
    if owner in linker.structure.classes:
        titles = ((path, fact.title.mark) for path, fact, _ in linker.structure.classes[owner] if fact.title)
        for path, mark in (*titles, *((link.path, link.mark) for link in links)):
            yield _Source(path, linker.facts.span(path, mark)[0])
        return
    homes = list(dict.fromkeys(filter(None, (home_of(owner), *(link.file for link in links)))))
    yield from map(_Source, homes)
    folders = {os.path.dirname(home) for home in homes}
    beside = (path for path in project.store.files if os.path.dirname(path) in folders and defines_bindings(path))
    for path in sorted(beside):
        facts = linker.facts.of_file(path)
        if not any(map(_is_module, facts)):
            routines = (fact for fact in facts if isinstance(fact, Routine))
            is_handed_module = any(any(linker.structure.frames.of(path, routine.function)) for routine in routines)
            yield _Source(path, only_tables=not is_handed_module)


def _is_module(fact: Fact) -> bool:
    return isinstance(fact, Binding) and isinstance(fact.value, Extension)

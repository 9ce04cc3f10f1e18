"""The names that a change takes away, and the Python that still asks for them."""

import os
from collections import Counter
from collections.abc import Iterator

from ....patterns.languages import defines_bindings, language_of, only_uses_bindings
from ....patterns.limits import UnusableFile
from ....providers import scanning
from ....providers.facts import Binding, Text
from ....providers.macros import MacroTable
from ...calls.nodes import Definition
from ...project import Project
from ...python.resolver.values import External, Native
from ...workspace.files.changes import Change
from .unseen import spellings_of


def removed_names(project: Project, change: Change) -> list[str]:
    """Of the bindings and the Python definitions that the file had, and now has fewer of."""
    if not any(hunk.removed for hunk in change.hunks or ()):
        return []
    text = project.sources.text(change.path) if change.path in project.store.files else ""
    try:
        return sorted(_names_in(project, change.path, change.earlier_text) - _names_in(project, change.path, text))
    except UnusableFile:
        return []


def askers_of(project: Project, name: str) -> Iterator[Definition]:
    """The functions that spell the name, where it does not stand for something else in Python."""
    spellings = spellings_of(project, name)
    return (each.function for each in spellings if all(isinstance(value, Native | External) for value in each.values))


def _names_in(project: Project, path: str, text: str) -> Counter[str]:
    """Both versions of a file are read without the headers' macros, so that they differ only as their texts do."""
    language = language_of(path)
    if language and language.summary and only_uses_bindings(path):
        module = language.summary(text).module
        scopes = [module, *(child for child in module.body.children if child.kind == "class")]
        return Counter(child.name for scope in scopes for child in scope.body.children)
    if defines_bindings(path):
        scanned = scanning.defining_text(path, text, MacroTable(), project.store.listing.patterns).scan()
    else:
        scanned = scanning.scan_text(os.path.basename(path), text)
    names = (fact.name for fact in scanned.facts if isinstance(fact, Binding))
    return Counter(name.value for name in names if isinstance(name, Text))

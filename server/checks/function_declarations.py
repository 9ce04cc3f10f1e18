"""The declarations that Python gives of a library's functions: `undeclared-function` and `declaration-mismatch`."""

import os
from collections.abc import Iterator

from ...patterns.expression import occurrences
from ...patterns.languages import only_uses_bindings
from ...patterns.outline import Function
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...patterns.types import parse_type, size_of_number
from ...providers.facts import DECLARED_SYMBOLS, Binding, Declares, Signature, Text
from ...providers.signatures import declared_parameters
from ..bindings.library import function_of
from ..db.jobs.job import Job
from ..project import Project
from .findings import Finding
from .fit import counted
from .guards import is_guarded
from .includes import Includes
from .shared_libraries import SharedLibraries


class FunctionDeclarations:
    def __init__(self, project: Project, includes: Includes, libraries: SharedLibraries) -> None:
        self._project, self._includes, self._libraries = project, includes, libraries
        self._resolver, self._linker = project.resolver, project.linker

    def in_scope(self, path: str, scope: Scope) -> Iterator[Finding]:
        """With libraries of both kinds, which one a call means is not known."""
        loaded = self._libraries.loaded()
        if loaded.with_declarations and not loaded.without_declarations:
            for callee in (call.function for call in scope.body.calls.values()):
                if type(callee) is nodes.Attribute and not callee.name.startswith("__"):
                    yield from self._undeclared(path, callee)

    def mismatched(self, path: str) -> Iterator[Finding]:
        """It is enough that one definition fits."""
        store = self._project.store
        for fact in store.facts.of_file(path):
            if not isinstance(fact, Binding) or fact.owners != (DECLARED_SYMBOLS,):
                continue
            if not fact.signature or not isinstance(name := fact.name, Text):
                continue
            defined = [link for link in self._linker.symbols_named(name.value) if link.is_symbol]
            result = fact.returns.type if fact.returns else ""
            causes = [_difference(fact.signature, result, function_of(store, link)) for link in defined]
            if causes and all(causes):
                message = f"{causes[0]}; declare `{name.value}` as it is defined"
                other_side = self._project.place(defined[0], "the definition")
                yield Finding(path, store.facts.span(path, name.mark), "declaration-mismatch", message, other_side)

    def _undeclared(self, path: str, callee: nodes.Attribute) -> Iterator[Finding]:
        if self._is_declared(callee.name):
            return
        if not self._libraries.is_receiver_of(path, callee) or is_guarded(self._resolver, path, callee.at):
            return
        defined = self._linker.symbols_named(callee.name)
        if declarer := self._file_that_lacks(callee.name, is_defined=bool(defined)):
            message = f"`{callee.name}` is not among the functions that {declarer} declares; declare it there"
            other_side = self._project.place(defined[0], "its definition") if defined else None
            yield Finding(path, (callee.at, callee.at + len(callee.name)), "undeclared-function", message, other_side)

    def _is_declared(self, name: str) -> bool:
        """A header counts only where Python may read its declarations from files."""
        links = self._linker.members(DECLARED_SYMBOLS, name)
        if not links or any(only_uses_bindings(link.path) for link in links):
            return bool(links)
        return not all(each.is_read for _, each in self._project.store.facts.find(Declares, job=Job.PYTHON))

    def _file_that_lacks(self, name: str, is_defined: bool) -> str:
        """Empty if one may declare it.

        Declarations that are not written out are taken to come from the headers that their file names. A macro there
        may declare a name without spelling it, so only one that is spelled by a definition can be missed in them.
        """
        store, files = self._project.store, list[str]()
        for path, declares in store.facts.find(Declares, job=Job.PYTHON):
            headers = [
                file for each in declares.headers for file in store.files.ending_with(os.sep + os.path.basename(each))
            ]
            if not declares.is_read and not (headers and is_defined):
                return ""
            files += (*(file for header in headers for file in self._includes.of(header).files), path)
        is_mentioned = any(self._is_declared_in(file, name) for file in files)
        return "" if is_mentioned or not files else store.listing.relative(files[0])

    def _is_declared_in(self, path: str, name: str) -> bool:
        """In any way but as an attribute."""
        text = self._project.sources.text(path)
        return any(text[at - 1] != "." for at in occurrences(text, name))


def _difference(signature: Signature, result: str, function: Function) -> str:
    declared, defined = signature.parameters, declared_parameters(function.parameters)
    if any(each.passing == "rest" for each in (*declared, *defined)):
        return ""
    if len(declared) != len(defined):
        return f"this takes {counted(len(declared))}, and the definition {len(defined)}"
    types = [(f"`{other.name}`", one.type, other.type) for one, other in zip(declared, defined, strict=True)]
    for what, one, other in (*types, ("the result", parse_type(result).name, parse_type(function.returns).name)):
        if _are_passed_otherwise(one, other):
            return f"{what} is `{one}` here, and `{other}` in the definition"
    return ""


def _are_passed_otherwise(one: str, other: str) -> bool:
    """Integers of any size share their registers, and floating-point numbers have others."""
    numbers = size_of_number(one or "?"), size_of_number(other or "?")
    return all(size for size, _ in numbers) and numbers[0] != numbers[1] and any(floating for _, floating in numbers)

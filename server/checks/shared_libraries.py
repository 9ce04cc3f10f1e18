"""What Python must say of a shared library's functions: that they are there, and what they return."""

import os
from collections.abc import Iterator

import regex

from ...patterns.expression import occurrences, pattern
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...patterns.types import parse_type, size_of_number
from ...providers import TRAITS
from ...providers.facts import DECLARED_SYMBOLS, Binding, Declares, Export, Parameter, Text
from ...providers.signatures import declared_parameters
from ..bindings.library import function_of, is_library
from ..bindings.links import Link
from ..db.jobs.job import Job
from ..db.stored import StoredQueries, stored
from ..project import Project
from ..python.resolver import sites
from ..python.resolver.values import Namespace, known
from .findings import Finding, did_you_mean, nearest_to
from .fit import counted
from .guards import is_guarded
from .includes import Includes

_RESULT_TYPES = tuple(loader.result_type for loader in TRAITS.loaders)
_ATTRIBUTES = {
    name for each in TRAITS.loaders for name in (each.parameter_types, each.result_type, *each.other_attributes)
}
_NEEDS_RESULT_TYPE = pattern(r".*? (?: \* | \b double | \b float ) \s*+ \)?")  # also `KILN_API(char *)`


class SharedLibraries(StoredQueries):
    def __init__(self, project: Project, includes: Includes) -> None:
        super().__init__(project.store.storage)
        self._project, self._resolver, self._linker, self._includes = (
            project,
            project.resolver,
            project.linker,
            includes,
        )

    def in_scope(self, path: str, scope: Scope) -> Iterator[Finding]:
        loads_declared, loads_undeclared = self._ways_of_loading()
        if loads_undeclared:
            targets = (store.target for store in scope.body.stores)
            yield from filter(None, (self._misspelt(path, each) for each in targets if type(each) is nodes.Attribute))
        if loads_declared == loads_undeclared:  # which library is meant is not known
            return
        for call in scope.body.calls.values():
            if type(callee := call.function) is nodes.Attribute and loads_declared:
                yield from self._undeclared(path, callee)
            elif type(callee) is nodes.Attribute and self._lacks_result_type(callee.name):
                yield from () if call in scope.body.expressions else self._misread_result(path, callee)

    def mismatched_declarations(self, path: str) -> Iterator[Finding]:
        """It is enough that one definition fits."""
        facts = self._project.store.facts
        for fact in facts.of_file(path):
            if (
                isinstance(fact, Binding)
                and fact.owners == (DECLARED_SYMBOLS,)
                and fact.signature
                and isinstance(fact.name, Text)
            ):
                defined = [link for link in self._linker.symbols_named(fact.name.value) if link.is_symbol]
                causes = [self._difference(fact, link) for link in defined]
                if causes and all(causes):
                    message = f"{causes[0]}; declare `{fact.name.value}` as it is defined"
                    other_side = self._project.place(defined[0], "the definition")
                    yield Finding(path, facts.span(path, fact.name.mark), "declaration-mismatch", message, other_side)

    def _difference(self, declaration: Binding, link: Link) -> str:
        assert declaration.signature
        function = function_of(self._project.store, link)
        declared, defined = declaration.signature.parameters, declared_parameters(function.parameters)
        if any(each.passing == "rest" for each in (*declared, *defined)):
            return ""
        if len(declared) != len(defined):
            return f"this takes {counted(len(declared))}, and the definition {len(defined)}"
        results = (
            Parameter("the result", type=parse_type(each).name)
            for each in (declaration.returns.type if declaration.returns else "", function.returns)
        )
        for one, other in (*zip(declared, defined, strict=True), tuple(results)):
            numbers = size_of_number(one.type or "?"), size_of_number(other.type or "?")
            if (
                all(size for size, _ in numbers)
                and numbers[0] != numbers[1]
                and any(floating for _, floating in numbers)
            ):
                name = other.name if " " in other.name else f"`{other.name}`"
                return f"{name} is `{one.type}` here, and `{other.type}` in the definition"
        return ""

    def _misspelt(self, path: str, target: nodes.Attribute) -> Finding | None:
        if target.name in _ATTRIBUTES or not isinstance(target.value, nodes.Attribute):
            return None
        nearest = nearest_to(target.name.replace("return", "res").replace("_", ""), _ATTRIBUTES)
        if not nearest or not self._is_function_of_library(path, target.value):
            return None
        message = f"`{target.name}` has no effect on `{target.value.name}`{did_you_mean(nearest)}"
        return Finding(path, (target.at, target.at + len(target.name)), "misspelt-attribute", message, None, nearest)

    def _is_function_of_library(self, path: str, member: nodes.Attribute) -> bool:
        """It is known to be, or the file gives the types of another member of the same receiver."""
        if self._is_of_library(path, member) or self._symbols_at(path, member):
            return True
        receiver, text = nodes.dotted(member.value), self._project.sources.text(path)
        sibling = pattern(rf"\b {regex.escape(receiver)} \. \w++ \. (?: {' | '.join(sorted(_ATTRIBUTES))} ) \s*+ =")
        return receiver not in ("", "self") and sibling.search(text) is not None

    def _misread_result(self, path: str, callee: nodes.Attribute) -> Iterator[Finding]:
        links = self._symbols_at(path, callee)
        results = [function_of(self._project.store, link).returns for link in links]
        if links and all(map(_NEEDS_RESULT_TYPE.fullmatch, results)):
            attribute = _RESULT_TYPES[0]
            message = f"`{callee.name}` returns `{results[0]}`, which is read as an `int`; set its `{attribute}`"
            span = callee.at, callee.at + len(callee.name)
            yield Finding(path, span, "missing-restype", message, self._project.place(links[0], "the function"))

    def _symbols_at(self, path: str, function: nodes.Attribute) -> list[Link]:
        """Nothing if it may also be something else."""
        links = [link for value in sites.sure_bindings(self._resolver, path, function) for link in value.links]
        return links if all(link.is_symbol for link in links) else []

    def _lacks_result_type(self, name: str) -> bool:
        named, sets_others = self._with_result_types()
        return not sets_others and name not in named and bool(self._linker.symbols_named(name))

    @stored(tuple[list[str], bool])
    def _with_result_types(self) -> tuple[list[str], bool]:
        """The functions that are given one by name, and whether any other is, as in a loop."""
        names: set[str] = set()
        for word in _RESULT_TYPES:
            for path in self._project.store.python_index.mentioners(word):
                names.update(self._given_attribute(path, word))
        return sorted(names), "" in names

    def _given_attribute(self, path: str, attribute: str) -> Iterator[str]:
        """The name of each function that the file gives this attribute. It is empty where that is not known."""
        text = self._project.sources.text(path)
        yield from ("" for at in occurrences(text, attribute) if text[at - 1] in "\"'")  # as for `setattr`
        for scope in self._project.sources.summary(path).module.descendants():
            for target in (store.target for store in scope.body.stores):
                if isinstance(target, nodes.Attribute) and target.name == attribute:
                    yield from self._names_of_function(path, target.value)

    def _names_of_function(self, path: str, function: nodes.Expression) -> list[str]:
        values = [function]
        if isinstance(function, nodes.Name):
            values = [each.value for each in self._resolver.definitions(path, function.name, function.at).definitions]
        return [each.name if isinstance(each, nodes.Attribute) else "" for each in values] or [""]

    def _undeclared(self, path: str, callee: nodes.Attribute) -> Iterator[Finding]:
        if self._linker.members(DECLARED_SYMBOLS, callee.name):
            return
        if not self._is_of_library(path, callee) or is_guarded(self._resolver, path, callee.at):
            return
        defined = self._linker.symbols_named(callee.name)
        if declarer := self._lacking(callee.name, is_defined=bool(defined)):
            message = f"`{callee.name}` is not among the functions that {declarer} declares; declare it there"
            other_side = self._project.place(defined[0], "its definition") if defined else None
            yield Finding(path, (callee.at, callee.at + len(callee.name)), "undeclared-function", message, other_side)

    def _lacking(self, name: str, is_defined: bool) -> str:
        """A file that should declare it, if surely none does. What a header's macro declares has no definition here."""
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

    def _is_of_library(self, path: str, member: nodes.Attribute) -> bool:
        values = known(self._resolver.evaluate(path, member.value))
        return bool(values) and all(isinstance(each, Namespace) and is_library(each.registry) for each in values)

    @stored(tuple[bool, bool])
    def _ways_of_loading(self) -> tuple[bool, bool]:
        """Whether the project loads a library whose functions it must declare, and one whose it need not."""
        exports = (each for _, each in self._project.store.facts.find(Export, job=Job.PYTHON))
        ways = {each.needs_declarations for each in exports if is_library(each.registry)}
        return True in ways, False in ways

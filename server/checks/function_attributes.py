"""The attributes that give the types of a shared library's function: `misspelt-attribute` and `missing-restype`."""

from collections.abc import Iterator

import regex

from ...patterns.expression import occurrences, pattern
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...providers import TRAITS
from ..bindings.library import function_of
from ..bindings.links import Link
from ..db.stored import StoredQueries, stored
from ..project import Project
from ..python.resolver import sites
from .findings import Finding, did_you_mean, nearest_to
from .shared_libraries import SharedLibraries

_RESULT_TYPES = tuple(loader.result_type for loader in TRAITS.loaders)
_ATTRIBUTES = {
    name for each in TRAITS.loaders for name in (each.parameter_types, each.result_type, *each.other_attributes)
}
_NEEDS_RESULT_TYPE = pattern(r".*? (?: \* | \b double | \b float ) \s*+ \)?")  # also `KILN_API(char *)`


class FunctionAttributes(StoredQueries):
    def __init__(self, project: Project, libraries: SharedLibraries) -> None:
        super().__init__(project.store.storage)
        self._project, self._libraries = project, libraries
        self._resolver, self._linker = project.resolver, project.linker

    def in_scope(self, path: str, scope: Scope) -> Iterator[Finding]:
        loaded = self._libraries.loaded()
        if not loaded.without_declarations:
            return
        targets = (store.target for store in scope.body.stores)
        yield from filter(None, (self._misspelt(path, each) for each in targets if type(each) is nodes.Attribute))
        if loaded.with_declarations:  # which library a call means is not known
            return
        for call in scope.body.calls.values():
            callee = call.function
            if type(callee) is nodes.Attribute and self._lacks_result_type(callee.name) and _is_used(call, scope):
                yield from self._misread_result(path, callee)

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
        if self._libraries.is_receiver_of(path, member) or self._symbols_at(path, member):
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
        typed = self._with_result_types()
        if typed is None or name in typed:
            return False
        # A name that is bound anyway, such as `size`, has too many definitions to look through.
        return bool(self._linker.named_anywhere(name) or self._linker.symbols_named(name))

    @stored(list[str] | None)
    def _with_result_types(self) -> list[str] | None:
        """The functions that are given one. None if any may be, as in a loop."""
        mentioners = self._project.store.python_index.mentioners
        names = {name for word in _RESULT_TYPES for path in mentioners(word) for name in self._given(path, word)}
        return None if None in names else sorted(filter(None, names))

    def _given(self, path: str, attribute: str) -> Iterator[str | None]:
        """The name of each function that the file gives this attribute, or None where that is not known."""
        text = self._project.sources.text(path)
        yield from (None for at in occurrences(text, attribute) if text[at - 1] in "\"'")  # as for `setattr`
        for scope in self._project.sources.summary(path).module.descendants():
            for target in (store.target for store in scope.body.stores):
                if isinstance(target, nodes.Attribute) and target.name == attribute:
                    yield from self._names_of_function(path, target.value)

    def _names_of_function(self, path: str, function: nodes.Expression) -> list[str | None]:
        values = [function]
        if isinstance(function, nodes.Name):
            values = [each.value for each in self._resolver.definitions(path, function.name, function.at).definitions]
        return [each.name if isinstance(each, nodes.Attribute) else None for each in values] or [None]


def _is_used(call: nodes.Call, scope: Scope) -> bool:
    dropped = (each.value for each in scope.body.definitions.get("_", ()))
    return call not in scope.body.expressions and call not in dropped

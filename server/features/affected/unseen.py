"""The callers that the graph of calls lacks, which only a search for a name finds."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ....patterns.expression import occurrences, pattern
from ....patterns.languages import RUST, language_of
from ....patterns.names import last_part
from ....patterns.python import nodes
from ....patterns.python.specials import is_special
from ...bindings.symbols import NativeFunction
from ...calls.definitions import enclosing, scopes_of
from ...calls.nodes import Bound, Definition, Edge, Node
from ...project import Project
from ...python.resolver import sites
from ...python.resolver.values import Values, known

_USE = pattern(r"\b use \s [\w\s:,{}*]*+ ;")
_RENAMING = pattern(r"\b (\w++) \s++ as \s++ (\w++)")
_QUOTED_NAME = pattern(r'" (\w++) "')
_ASSIGNED_NAME = pattern(r"= \s*+ &?+ (?: \w++ :: )*+ (\w++) \s*+ ;")
_RUN_BY_A_CALL = ("__init__", "__new__", "__cinit__", "__call__")  # of their class or its instance, which is seen
_OPERATOR = pattern(r"operator \b (?! \s*+ \(\) )")  # the call operator's callers are seen


class Spelling(NamedTuple):
    """A name, an attribute or a whole string in Python."""

    function: Definition  # that it appears in
    site: nodes.Name | nodes.Attribute | nodes.String
    values: Values  # those that it is known to have; none for a string


def spellings_of(project: Project, name: str) -> Iterator[Spelling]:
    resolver = project.resolver
    for path in project.store.python_index.mentioners(name):
        for at in project.sources.occurrences(path, name):
            site = resolver.chain(path, at)[-1].body.sites.get(at)
            if isinstance(site, nodes.Name | nodes.Attribute | nodes.String):
                values = () if isinstance(site, nodes.String) else known(sites.values_at(resolver, path, at, name))
                yield Spelling(enclosing(resolver, path, at), site, values)


def may_ask_for(project: Project, name: str) -> Iterator[Definition]:
    """The functions that have the name as a string, or as an attribute of something unknown."""
    unexplained = (each for each in spellings_of(project, name) if not each.values)
    return (each.function for each in unexplained if not isinstance(each.site, nodes.Name))


def calling_back(project: Project, names: set[str]) -> Iterator[tuple[str, NativeFunction]]:
    """The native functions that have one of the names as a string, as in `PyObject_CallMethod(kiln, "fire", NULL)`."""
    for path in project.store.outlines.paths() if names else ():
        for found in _QUOTED_NAME.finditer(project.sources.text(path)):
            if found[1] in names:
                yield from ((found[1], caller) for caller in project.graph.native.around(path, found.start()))


def in_global_pointers(project: Project, path: str) -> set[str]:
    """The names that a native file gives to a variable outside any function: `static auto* heat = &fire;`."""
    assigned = _ASSIGNED_NAME.finditer(project.sources.text(path))
    return {found[1] for found in assigned if not project.graph.native.around(path, found.start())}


def own_name(project: Project, node: Node) -> str:
    """Without its class or namespace."""
    if isinstance(node, Definition):
        return scopes_of(project.resolver, node)[-1].name
    if isinstance(node, Bound):
        return node.links[0].name
    return last_part(node.function.name if isinstance(node, NativeFunction) else node.name)


def runs_unnamed(project: Project, node: Node) -> bool:
    """A constructor, a destructor or an operator in C++, or the binding of a special method such as `__add__`."""
    name = own_name(project, node)
    if isinstance(node, NativeFunction):
        return name.removeprefix("~") == last_part(node.scope) or bool(_OPERATOR.match(name))
    return isinstance(node, Bound) and is_special(name) and name not in _RUN_BY_A_CALL


class RustAliases:
    """The calls of a function under the name that `use fire as bake` gives it."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def callers(self, node: Node) -> Iterator[Edge]:
        if not (isinstance(node, NativeFunction) and language_of(node.path) is RUST):
            return
        project = self._project
        for alias, paths in self._by_name.get(own_name(project, node), {}).items():
            places = ((path, at) for path in sorted(paths) for at in occurrences(project.sources.text(path), alias))
            yield from (
                Edge(caller, is_guess=True) for place in places for caller in project.graph.native.around(*place)
            )

    @cached_property
    def _by_name(self) -> dict[str, dict[str, set[str]]]:
        """For a name: each of its aliases, with the files that give it."""
        found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for path in sorted(self._project.store.files):
            if language_of(path) is RUST:
                imports = "\n".join(_USE.findall(self._project.sources.text(path)))
                for name, alias in _RENAMING.findall(imports):
                    if name != alias:
                        found[name][alias].add(path)
        return found

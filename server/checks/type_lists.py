"""The part of `call-mismatch` that compares a list of types with the function that it is declared for.

library.fire.argtypes = [c_int]
"""

from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope, Store
from ...providers import TRAITS
from ..project import Project
from ..python.resolver import sites
from .findings import Finding
from .fit import counted
from .overloads import Overloads

_WORDS = frozenset(loader.parameter_types for loader in TRAITS.loaders)


def mismatched_type_lists(project: Project, overloads: Overloads, path: str, scope: Scope) -> Iterator[Finding]:
    for store in scope.body.stores:
        if isinstance(store.target, nodes.Attribute) and store.target.name in _WORDS:
            yield from _mismatch(project, overloads, path, store)


def _mismatch(project: Project, overloads: Overloads, path: str, store: Store) -> Iterator[Finding]:
    match store:
        case Store(
            nodes.Attribute(nodes.Name() | nodes.Attribute() as function, word, at), nodes.Collection() as types
        ):
            links = [link for value in sites.sure_bindings(project.resolver, path, function) for link in value.links]
            if types.is_computed or any(not link.is_symbol for link in links):
                return
            arguments = nodes.arguments_of(nodes.Call(function, types.items))  # None if one of them is spread
            if arguments and overloads.refuse(links, [arguments]):
                known = overloads.of(links)
                message = f"`{word}` has {counted(arguments.count)}, and {overloads.described(known, known[0])}"
                yield Finding(path, (at, at + len(word)), "call-mismatch", message, overloads.place(known[0]))
        case _:
            pass

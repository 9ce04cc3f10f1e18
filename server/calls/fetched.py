"""A module's names for what a helper fetches by a string.

burn = later("fire")

A call of `burn` runs the binding. It is no use of it, since the helper may have wrapped it.
"""

from collections.abc import Iterator

from ...patterns.python import nodes
from ..bindings.links import Link
from ..python.resolver.resolver import Resolver
from ..python.resolver.values import Native
from ..python.uses.python_calls import aliases_at


def calls_of(resolver: Resolver, path: str, string_at: int, link: Link) -> Iterator[tuple[str, int]]:
    """The file and the offset of each call that reaches the binding through the string at this place."""
    names = _names_for(resolver, path, string_at)
    for name in names:
        for user in resolver.store.python_index.mentioners(name):
            for at in resolver.sources.occurrences(user, name):
                scope = resolver.chain(user, at)[-1]
                site = scope.body.sites.get(at)
                values = resolver.evaluate(user, site) if site else ()
                if any(isinstance(each, Native) and not each.named and link in each.links for each in values):
                    names += (alias for alias in aliases_at(scope, at, name) if alias not in names)
                    yield from [(user, at)] if at in scope.body.calls else ()


def _names_for(resolver: Resolver, path: str, string_at: int) -> list[str]:
    def is_given_it(value: nodes.Expression) -> bool:
        given = nodes.parts(value) if isinstance(value, nodes.Call) else ()
        return any(isinstance(each, nodes.String) and each.at == string_at for each in given)

    scope = resolver.sources.outer_scope(path, string_at)
    definitions = scope.body.definitions if scope.kind == "module" else {}
    return [name for name, history in definitions.items() if any(is_given_it(each.value) for each in history)]

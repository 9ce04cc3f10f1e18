"""Which bindings the name at a place in Python code denotes."""

from ...patterns.python import nodes
from ...patterns.python.scopes import Site
from ..index.linker import Link
from ..paths import STUBS
from . import imports, natives
from .resolver import Resolver
from .values import Module, Native, Values

_LOOKS_UP = ("getattr", "hasattr", "setattr", "delattr")


def values_at(resolver: Resolver, path: str, at: int, word: str) -> Values:
    """What the word that begins at `at` is. A native property is given as itself, not as what it holds."""
    chain = resolver.chain(path, at)
    body = chain[-1].body
    if site := body.sites.get(at):
        if isinstance(site, nodes.String):
            lookups = (call.arguments[:2] for call in body.calls.values() if nodes.dotted(call.function) in _LOOKS_UP)
            site = next((nodes.Attribute(pair[0], site.value, at) for pair in lookups if pair[1:] == (site,)), site)
        return _site(resolver, path, site)
    definitions = [definition for definition in body.definitions.get(word, ()) if definition.at == at]
    if definitions and path.endswith(STUBS):
        return natives.declared_by_stub(resolver, path, [*(scope.name for scope in chain[1:]), word])
    values = resolver.values_of(path, definitions[:1])
    return natives.settled(resolver, definitions[0], values) if definitions and chain[-1].kind == "function" else values


def links_of(resolver: Resolver, values: Values) -> list[Link]:
    linker = resolver.linker
    links = [
        link for value in values if isinstance(value, Native) and value.named for link in linker.preferred(value.links)
    ]
    for module in values:
        if isinstance(module, Module) and not module.source:
            owners = imports.likeliest_extensions(resolver, module)
            named = linker.named(module.name.rpartition(".")[2])
            links += (
                link
                for link in named
                if link.binding.kind == "module" and any(v in owners for v in linker.values(link))
            )
    return list({link.place: link for link in links}.values())


def _site(resolver: Resolver, path: str, site: Site) -> Values:
    return resolver.attribute_at(path, site) if isinstance(site, nodes.Attribute) else resolver.evaluate(path, site)

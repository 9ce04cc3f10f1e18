"""Which bindings the name at a place in Python code denotes."""

from ....patterns.languages import INTERFACES, STUBS
from ....patterns.python import nodes
from ...bindings.links import Link
from . import attributes, by_string, imports, natives, standard, stubs, two_sided
from .resolver import Resolver
from .values import External, Module, Namespace, Native, Value, Values, known, union


def values_at(resolver: Resolver, path: str, at: int, word: str) -> Values:
    """What the word that begins at `at` is. A native property is given as itself, not as what it holds."""
    return two_sided.seen_from(path, _values_at(resolver, path, at, word))


def sure_bindings(resolver: Resolver, path: str, site: nodes.Name | nodes.Attribute) -> list[Native]:
    """What the site is the name of. Nothing if that is a guess, or if it may also be something else."""
    resolver.inference.guessed = False
    values = [value for value in known(values_at(resolver, path, site.at, site.name)) if not _is_mock(value)]
    found = [value for value in values if isinstance(value, Native) and value.named]
    return found if len(found) == len(values) and not resolver.inference.guessed else []


def _is_mock(value: Value) -> bool:
    """One stands in for a native library where that is not built, as while the docs are made."""
    return isinstance(value, External) and value.name.startswith(("unittest.mock.", "mock."))


def _values_at(resolver: Resolver, path: str, at: int, word: str) -> Values:
    chain = resolver.chain(path, at)
    body = chain[-1].body
    if site := body.sites.get(at):
        if isinstance(site, nodes.String):
            if at in body.keyed:
                libraries = [value for value in resolver.evaluate(path, body.keyed[at]) if isinstance(value, Namespace)]
                return union(attributes.attribute(resolver, library, site.value) for library in libraries)
            call = None if at in body.looked_up else body.given_names.get(at)
            if call and (fetched := by_string.named_by(resolver, path, call, site)):
                return fetched
            site = body.looked_up.get(at, site)
        values = (
            resolver.attribute_at(path, site) if isinstance(site, nodes.Attribute) else resolver.evaluate(path, site)
        )
        return standard.at_site(resolver, path, site, values)
    definition = body.defined_at.get(at)
    if definition is None:
        return ()
    if path.endswith(STUBS):
        return stubs.declared(resolver, path, [*(scope.name for scope in chain[1:]), word])
    values = resolver.value_of(path, definition)
    return natives.settled(resolver, definition, values) if chain[-1].kind == "function" else values


def links_of(resolver: Resolver, values: Values) -> list[Link]:
    links: list[Link] = []
    for value in values:
        if isinstance(value, Native) and value.named:
            links += resolver.linker.preferred(value.links)
    for value in values:
        if isinstance(value, Module) and value.is_native:
            links += _module_links(resolver, value)
    return list({link.place: link for link in links}.values())


def _module_links(resolver: Resolver, module: Module) -> list[Link]:
    named = resolver.linker.named(module.name.rpartition(".")[2])
    if module.source and not module.source.endswith(INTERFACES):
        return [link for link in named if link.binding.kind == "module" and link.path == module.source]
    owners = set(imports.likeliest_extensions(resolver, module))
    return [
        link for link in named if link.binding.kind == "module" and owners & set(resolver.linker.structure.values(link))
    ]

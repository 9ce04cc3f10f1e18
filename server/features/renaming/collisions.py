"""Whether the new name already means something else to Python, where the binding would take its place."""

from collections.abc import Iterator

import msgspec

from ....patterns.python import nodes
from ....patterns.python.scopes import STAR, Scope
from ...bindings.links import Link
from ...project import Place
from ...python.resolver import attributes, imports
from ...python.resolver.values import External, Instance, NativeObject, Value, Values, known
from ..jumps import title
from ..overrides import python_overrides
from .changes import Refused, offset_of, where_bound
from .rename import Rename

_NO_MEMBER = "no member"  # with its space, only a `__getattr__` answers for it


def require_free_in_owners(rename: Rename) -> None:
    """In the modules, classes and registries that have the binding, and in their subclasses."""
    project, (old, new) = rename.project, rename.names
    renamed = [msgspec.structs.replace(link, name=link.name.removesuffix(old) + new) for link in rename.links]
    if other := next((other for link in renamed for other in _bound_namesakes(rename, link)), None):
        raise Refused(f"`{title(project, other)}` is taken, at {where_bound(project, other)}")
    if override := next(iter(python_overrides(project, renamed)), None):
        raise rename.taken_at(override.path, override.span[0])
    # A two-sided file's class also has members that Python does not see.
    for link in (link for link in rename.links if link.is_read_as_python):
        if any(_declares(rename, Instance(NativeObject(class_)), new) for class_ in rename.classes):
            raise Refused(f"`{new}` is taken in the class at {where_bound(project, link)}")


def _bound_namesakes(rename: Rename, link: Link) -> Iterator[Link]:
    linker = rename.project.linker
    owners = linker.structure.wholes(link.owner) if link.owner else []
    yield from (each for owner in owners for each in linker.inherited(owner, link.name))
    for other in linker.named(link.name):  # a subclass's would come to override it
        subclasses = linker.structure.wholes(other.owner) if other.owner else []
        if any(owner in linker.structure.lineage(subclass) for subclass in subclasses for owner in owners):
            yield other


def require_free_in_scope(rename: Rename, path: str, scope: Scope) -> None:
    """For a scope that gets a variable of the new name. Nor may that hide one from outside, such as a builtin."""
    resolver, new = rename.resolver, rename.names.new
    if definitions := scope.body.definitions.get(new):
        raise rename.taken_at(path, offset_of(definitions[0]))
    if scope.kind == "module":
        _require_free_in_module(rename, path, scope)
    for at in resolver.sources.occurrences(path, new) if scope.kind != "class" else ():
        is_name = isinstance(resolver.chain(path, at)[-1].body.sites.get(at), nodes.Name)
        is_inside = is_name and scope.start <= at <= scope.end
        if is_inside and resolver.definitions(path, new, at).scope.start <= scope.start:
            raise rename.taken_at(path, at)


def _require_free_in_module(rename: Rename, path: str, scope: Scope) -> None:
    """A module also has what its star imports bring, what its other files define, and its submodules."""
    resolver, new = rename.resolver, rename.names.new
    for star in scope.body.definitions.get(STAR, ()):
        if known(imports.with_stars(resolver, path, new, [], star.start)):
            raise rename.taken_at(path, star.start)
    if known(imports.in_files_with(resolver, path, new)) or resolver.modules.child(resolver.modules.of_file(path), new):
        raise Refused(f"`{new}` is taken in the module of {resolver.store.listing.relative(path)}")


def require_free_on_receiver(rename: Rename, path: str, site: nodes.Attribute) -> None:
    for receiver in known(rename.resolver.evaluate(path, site.value)):
        if _declares(rename, receiver, rename.names.new):
            raise rename.taken_at(path, site.at)


def uses_of_new_name(rename: Rename) -> Iterator[Place]:
    """`shelf.bake`, for which a `__getattr__` or an instance's own variable has answered so far."""
    resolver, (old, new) = rename.resolver, rename.names
    for path in resolver.store.python_index.mentioners(new) if rename.classes else ():
        for at in resolver.sources.occurrences(path, new):
            site = resolver.chain(path, at)[-1].body.sites.get(at)
            receivers = known(resolver.evaluate(path, site.value)) if isinstance(site, nodes.Attribute) else ()
            if any(rename.is_among(member(rename, each, old)) for each in receivers):
                yield Place(path, (at, at + len(new)), "the new name is used here already, and will mean the binding")


def member(rename: Rename, receiver: Value, name: str) -> Values:
    """What the project's code says that the attribute is."""
    found = known(attributes.attribute(rename.resolver, receiver, name))
    return tuple(value for value in found if not isinstance(value, External))


def _declares(rename: Rename, receiver: Value, name: str) -> bool:
    found = member(rename, receiver, name)
    return bool(found) and found != member(rename, receiver, _NO_MEMBER)

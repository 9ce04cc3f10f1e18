"""The methods of subclasses that take the place of a bound one."""

from collections.abc import Iterator

from ..bindings.links import Link
from ..bindings.owners import Owner
from ..project import Place, Project
from ..python.resolver import attributes
from ..python.resolver.values import NativeObject, PythonClass


def native_overrides(project: Project, methods: list[Link]) -> Iterator[Link]:
    linker, classes = project.linker, _classes_of(project, methods)
    for other in linker.named(methods[0].name) if classes else ():
        if other not in methods and any(_derives(project, each, classes) for each in _classes_of(project, [other])):
            yield other


def python_overrides(project: Project, methods: list[Link]) -> Iterator[Place]:
    """Also those of a mixin, if a class in its file derives from both."""
    name, classes, outlines = methods[0].name, _classes_of(project, methods), project.store.python_index
    for indexed in outlines.declaring(name).in_sources if classes else ():
        declaring = PythonClass(indexed.path, outlines.offset(indexed))
        siblings = project.sources.module(declaring.path).body.children
        subclasses = (PythonClass(declaring.path, each.at) for each in siblings if each.bases)
        for lineage in (attributes.lineage(project.resolver, each) for each in (declaring, *subclasses)):
            bases = (entry.owner for entry in lineage if isinstance(entry, NativeObject))
            if declaring in lineage and any(_derives(project, base, classes) for base in bases):
                definitions = project.resolver.scope(declaring).body.definitions.get(name, ())
                yield from (Place(declaring.path, (each.at, each.at + len(name))) for each in definitions)
                break


def _classes_of(project: Project, methods: list[Link]) -> set[Owner]:
    wholes = (whole for link in methods if link.owner for whole in project.linker.structure.wholes(link.owner))
    return {whole for whole in wholes if whole in project.linker.structure.classes}


def _derives(project: Project, class_: Owner, bases: set[Owner]) -> bool:
    return not bases.isdisjoint(project.linker.structure.lineage(class_))

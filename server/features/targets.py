"""What a name stands for that was typed, and not pointed at."""

import builtins

from ...patterns.languages import LANGUAGES, STUBS, language_of
from ...patterns.names import ends_with, last_part
from ...patterns.outline import Function
from ...providers import TRAITS
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..calls.nodes import Definition
from ..project import Project
from ..python.resolver import attributes, imports, sites, standard
from ..python.resolver.values import External, PythonClass, PythonFunction, Unsure, Values, known, union
from .cursor import Subject


def dotted_name(target: str) -> str:
    """`kiln::fire` is the member `fire` of `kiln`, in the namespace that a convention declares for such names."""
    if "::" not in target:
        return target
    return ".".join((*TRAITS.qualified_names_in[:1], *target.split("::")))


def subject_named(project: Project, target: str) -> Subject:
    """`kiln.oven.fire`, `kiln::fire`, or the end of a name in a dump, such as `Shelf.size`."""
    linker = project.linker
    dotted = dotted_name(target)
    values = imports.by_name(project.resolver, project.anchor, dotted)
    if values == (External(dotted),) and hasattr(builtins, dotted.partition(".")[0]):
        values = (External(f"builtins.{dotted}"),)
    values = union(standard.defined_as(project.resolver, value) or (value,) for value in values)
    links = sites.links_of(project.resolver, values)
    if not links:

        def ends_so(link: Link) -> bool:
            return any(ends_with(name, dotted, ".") for name in (link.name, *linker.full_names(link)))

        named = linker.named_anywhere(target) or linker.named_anywhere(dotted.rpartition(".")[2])
        links = linker.preferred(filter(ends_so, named))
    is_python = "." in target or (values and not any(isinstance(value, External | Unsure) for value in values))
    is_foreign = values == (External(f"builtins.{target}"),)
    functions = () if links or is_python or is_foreign else functions_named(project, target)
    if not (links or is_foreign or functions) and all(isinstance(value, External | Unsure) for value in values):
        values = _defined_in_python(project, target) or values
    return Subject("", (0, 0), links, values, functions=functions)


def _defined_in_python(project: Project, dotted: str) -> Values:
    """`Oven` or `Oven.forward`, in whichever of the project's modules outside the tests has that at its top."""
    listing, (name, *members) = project.store.listing, dotted.split(".")
    paths = (path for path in project.store.python_index.mentioners(name) if not path.endswith(STUBS))
    found = tuple(
        PythonClass(path, scope.at) if scope.kind == "class" else PythonFunction(path, scope.at)
        for path in sorted(paths)
        if not listing.is_test(path) and not listing.is_in_library(path)
        for scope in project.sources.module(path).body.children
        if scope.name == name and (scope.kind == "class" or not members)
    )
    return known(attributes.along(project.resolver, found, members)) if found else ()


def functions_named(project: Project, name: str) -> tuple[NativeFunction | Definition, ...]:
    """The native functions whose qualified names end so, or else the kernels of that name that are in Python."""
    native = _native_functions(project, name) or [
        each
        for language in LANGUAGES
        for each in (_native_functions(project, language.symbol_of(name)) if language.symbol_of else ())
        if language_of(each.path) is language
    ]
    if native or "::" in name:
        return tuple(native)
    scopes = (
        (path, scope)
        for path in project.store.python_index.mentioners(name)
        for outer in project.sources.module(path).body.children
        for scope in (outer.body.children if outer.kind == "class" else [outer])
    )
    defined = (Definition(path, scope.at) for path, scope in scopes if scope.name == name)
    return tuple(each for each in defined if project.graph.is_kernel(each))


def _native_functions(project: Project, name: str) -> list[NativeFunction]:
    outlines, last = project.store.outlines, last_part(name)

    def is_named_so(function: Function) -> bool:
        parts = iter(function.name.split("::"))  # a profiler leaves out no namespace, but a macro may hide one from us
        return last_part(function.name) == last and (
            all(part in parts for part in name.split("::"))
            or (ends_with(name, function.name) and ("::" in function.name or not last.startswith("operator")))
        )

    return [
        NativeFunction(path, each)
        for path in outlines.definers(last)
        for each in outlines.of(path).functions
        if is_named_so(each)
    ]

"""The functions that a shared library offers. Nothing marks them in the source, so they are bound when asked for."""

from ...patterns.names import last_part
from ...patterns.outline import Function
from ...providers import TRAITS
from ...providers.facts import SYMBOLS, Binding, Body, Declares, Export, Mark, Registry, Signature, Text
from ..db.inputs.store import Store
from ..db.jobs.job import Job
from .links import Link

_FROM_FUNCTION = Signature((), lacks_types=True, is_exact=True)


def exported_functions(store: Store, name: str, only: str = "") -> list[Link]:
    """Those of all files, or of the `only` one. Their marks count in the functions of their files' outlines."""
    links: list[Link] = []
    for loader in TRAITS.loaders[:1]:
        for path in [only] if only else store.outlines.definers(name):
            index = store.outlines.index(path)
            for number in index.numbers(name):
                if _is_exported_as(function := index.outline.functions[number], name):
                    mark = Mark(number)
                    bodies, spelling = (Body(name, mark),), f"({function.parameters})"
                    binding = Binding(
                        Text(name, mark),
                        "function",
                        loader.convention,
                        (),
                        bodies=bodies,
                        signature=_FROM_FUNCTION,
                        spelling=spelling,
                    )
                    links.append(Link(name, path, mark, SYMBOLS, binding, path, ()))
    return links


def apparently_called(store: Store) -> list[Link]:
    """The functions that Python appears to call on something named like a library, if it loads one anywhere."""
    if not any(export.registry == SYMBOLS for _, export in store.facts.find(Export, job=Job.PYTHON)):
        return []
    names = set(store.python_index.library_calls())
    exported: set[tuple[str, str]] = set()
    for path in {path for name in names for path in store.outlines.definers(name)}:
        for function in store.outlines.in_passing(path).functions:
            if (name := last_part(function.name)) in names and _is_exported_as(function, name):
                exported.add((name, path))
    return [link for name, path in sorted(exported) for link in exported_functions(store, name, path)]


def _is_exported_as(function: Function, name: str) -> bool:
    """`extern "C"` takes a function out of its namespace. A header may say it too, but not of one that only C++ has."""
    if function.private or last_part(function.name) != name:
        return False
    return function.is_c or (function.name == name and not function.template and "std::" not in function.parameters)


def is_library(registry: Registry) -> bool:
    return registry == SYMBOLS


def built_library(store: Store, name: str) -> Registry | None:
    """What `lib` is in a module that only the build makes, where Python declares a library's functions for one."""
    is_usual_name = any(name == loader.attribute for loader in TRAITS.loaders)
    return SYMBOLS if is_usual_name and any(store.facts.find(Declares, job=Job.PYTHON)) else None


def function_of(store: Store, symbol: Link) -> Function:
    return store.outlines.of(symbol.path).functions[symbol.mark.number]

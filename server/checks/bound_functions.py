"""A binding against the function that it names: `swapped-names`, and what `flags-mismatch` needs another file for."""

from collections.abc import Iterator
from itertools import islice

from ...patterns.types import parse_type
from ...providers.facts import Binding
from ..bindings.parameters import REST_TYPES, Declared, of_link
from ..features.jumps import title
from ..project import Project
from .declared import names_of, place_of, spelled
from .findings import Finding
from .fit import counted, first_swapped


def swapped_names(project: Project, path: str) -> Iterator[Finding]:
    for binding in _bindings_in(project, path):
        parameters = binding.signature.parameters if binding.signature else ()
        marks = {each.name: each.mark for each in parameters if each.mark}
        if len(marks) < 2 or binding.kind == "op" or binding.bodies[0].arity or not binding.bodies[0].is_direct:
            continue
        for link in islice(project.linker.structure.links_of(path, binding), 1):
            functions = of_link(project.linker, project.symbols, link)
            if swap := _swap_in_all(list(marks), functions):
                name, taker = swap
                message = (
                    f"`{title(project, link)}` names its parameters `({', '.join(marks)})`, "
                    f"and {spelled(functions[0])}: `{name}=` goes to `{taker}`"
                )
                span = project.store.facts.span(path, marks[name])
                yield Finding(path, span, "swapped-names", message, place_of(functions[0]))


def _swap_in_all(names: list[str], functions: list[Declared]) -> tuple[str, str] | None:
    """The first function's, if each has one. The names go to the last of the parameters, since `self` gets none."""
    if not functions or any(len(each.parameters) < len(names) for each in functions):
        return None
    if any(parse_type(own.type).last in REST_TYPES for each in functions for own in each.parameters):
        return None  # libraries differ in whether such a parameter gets a name
    swaps = [first_swapped(names, names_of(each.parameters[-len(names) :])) for each in functions]
    return swaps[0] if all(swaps) else None


def underfed_functions(project: Project, path: str) -> Iterator[Finding]:
    """One that is given more than it takes is harmless, and common."""
    for binding in _bindings_in(project, path):
        given = binding.bodies[0].arity
        for link in islice(project.linker.structure.links_of(path, binding), 1) if given else ():
            functions = of_link(project.linker, project.symbols, link)
            if functions and all(len(each.parameters) > given for each in functions):
                message = f"the flags of `{title(project, link)}` pass {counted(given)}, and {spelled(functions[0])}"
                yield Finding(link.path, project.linker.span(link), "flags-mismatch", message, place_of(functions[0]))


def _bindings_in(project: Project, path: str) -> Iterator[Binding]:
    return (fact for fact in project.store.facts.of_file(path) if isinstance(fact, Binding) and fact.bodies)

"""The type that a binding returns or holds, as far as that is sure."""

from functools import partial

from ...patterns.names import last_part
from ...providers.facts import Gives
from ..bindings.conversion import Conversion
from ..bindings.links import Link
from ..bindings.python_types import PythonType
from ..bindings.results import sure_result
from ..project import Project
from .python_results import PythonResults


def result_of(project: Project, link: Link, depth: int = 0) -> PythonType:
    binding, conversion = link.binding, Conversion(project.linker, project.symbols, link.file)
    if annotation := binding.result or _stated_elsewhere(project, link):
        return conversion.of_annotation(annotation)
    if link.is_read_as_python:
        return PythonResults(project, link.path, partial(result_of, project)).of_binding(link, depth + 1)
    return sure_result(project.linker, project.symbols, link)


def _stated_elsewhere(project: Project, link: Link) -> str:
    """By the file that defines its function, if all its definitions agree."""
    symbol = next((body.symbol for body in link.binding.bodies[:1] if not body.mark), "")
    stated = {(path, each.function): each.result for path, each in project.store.facts.find(Gives, last_part(symbol))}
    functions = project.symbols.functions(symbol, link.file) if stated else ()
    results = {stated.get((each.path, each.function.name), "") for each in functions}
    return results.pop() if len(results) == 1 else ""

"""An op's schema against its kernels and fakes: `kernel-mismatch`, and `swapped-names` where only names differ."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ...patterns.languages import uses_bindings
from ...patterns.text import Span
from ...patterns.types import parse_type
from ...providers import TRAITS
from ...providers.facts import Binding, Body, Implementation, Parameter, Signature
from ...providers.signatures import as_plain_text, of_python
from ..bindings.links import Link
from ..bindings.parameters import Declared, of_body
from ..features.jumps import title
from ..project import Project
from .declared import names_of, place_of, spelled
from .findings import Finding
from .fit import by_position, counted, first_swapped, longest_call, misfit

_SCHEMA_TYPES = dict(TRAITS.schema_types)
_MISMATCH, _SWAPPED = "kernel-mismatch", "swapped-names"


class _Difference(NamedTuple):
    rule: str
    cause: str


def mismatched_kernels(project: Project, path: str) -> Iterator[Finding]:
    """Tests register a wrong kernel on purpose, and are skipped."""
    linker, facts = project.linker, project.store.facts
    for fact in facts.of_file(path) if not project.store.listing.is_test(path) else ():
        if isinstance(fact, Implementation) and fact.body.is_direct and (mark := fact.mark or fact.body.mark):
            ops = (op for kernel in linker.placed(path, fact)[:1] for op in linker.members(kernel.registry, fact.name))
            served = linker.preferred(link for link in ops if fact.overload in ("", link.binding.overload))
            yield from _against_schemas(project, path, facts.span(path, mark), fact.body, served)
        elif isinstance(fact, Binding) and fact.kind == "op" and fact.bodies and fact.bodies[0].is_direct:
            for link in islice(linker.structure.links_of(path, fact), 1):
                yield from _against_schemas(project, link.path, linker.span(link), fact.bodies[0], [link])


def _against_schemas(project: Project, path: str, span: Span, body: Body, ops: list[Link]) -> Iterator[Finding]:
    """It is enough that one definition fits one of the schemas."""
    schemas = [signature for link in ops if (signature := link.binding.signature)]
    if not ops or len(schemas) < len(ops) or any(each.lacks_types or not each.is_exact for each in schemas):
        return
    is_python = uses_bindings(path)
    functions = _python_functions(project, body, path) if is_python else _native_functions(project, body, path)
    compare = _python_difference if is_python else _native_difference
    differences = [compare(schema, function.parameters) for function in functions for schema in schemas]
    if differences and all(differences):
        rule, cause = max(filter(None, differences), key=lambda difference: difference.rule == _SWAPPED)
        has = f"`{title(project, ops[0])}` has the schema `{as_plain_text(schemas[0])}`"
        message = f"{cause}: {has}, and {spelled(functions[0])}"
        is_at_schema = (path, span) == (ops[0].path, project.linker.span(ops[0]))
        other_side = place_of(functions[0]) if is_at_schema else project.place(ops[0], "the schema")
        yield Finding(path, span, rule, message, other_side)


def _python_functions(project: Project, body: Body, path: str) -> list[Declared]:
    """Nothing if a decorator may change what the function takes."""
    found: list[Declared] = []
    for each in project.bodies.located(body, path):
        *outer, scope = project.sources.chain_to(each.path, each.span[0])
        if scope.at != each.span[0] or scope.kind != "function" or outer[-1].kind == "class":
            return []
        if not scope.decorator_names <= set(TRAITS.registering_decorators):
            return []
        found.append(Declared(scope.name, list(of_python(scope.parameters)), each.path, each.span))
    return found


def _native_functions(project: Project, body: Body, path: str) -> list[Declared]:
    def without_context(function: Declared) -> Declared:
        has_context = any(parse_type(each.type).last in TRAITS.context_types for each in function.parameters[:1])
        return function._replace(parameters=function.parameters[1:]) if has_context else function

    return list(map(without_context, of_body(project.linker, project.symbols, body, path)))


def _python_difference(schema: Signature, parameters: list[Parameter]) -> _Difference | None:
    function = Signature(tuple(parameters))
    if found := misfit(function, longest_call(schema)):
        return _Difference(_MISMATCH, f"a call of the op {found.cause}")
    return _swap(by_position(schema), by_position(function))


def _native_difference(schema: Signature, parameters: list[Parameter]) -> _Difference | None:
    if any(each.passing == "rest" or parse_type(each.type).last in TRAITS.stack_types for each in parameters):
        return None
    if len(parameters) != len(schema.parameters):
        return _Difference(_MISMATCH, f"the op passes {counted(len(schema.parameters))}")
    for wanted, own in zip(schema.parameters, parameters, strict=True):
        kinds = [name for name, native in _SCHEMA_TYPES.items() if native.fullmatch(own.type)]
        if kinds and wanted.annotation in _SCHEMA_TYPES and wanted.annotation not in kinds:
            cause = f"`{wanted.name}` is `{wanted.annotation}` in the schema and `{own.type}` in the function"
            return _Difference(_MISMATCH, cause)
    return _swap(list(schema.parameters), parameters)


def _swap(wanted: list[Parameter], own: list[Parameter]) -> _Difference | None:
    swap = first_swapped(names_of(wanted), names_of(own))
    return swap and _Difference(_SWAPPED, f"`{swap[0]}` goes to `{swap[1]}`")

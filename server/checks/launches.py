"""The rule `launch-mismatch`: `kernel[grid](…)` against the kernel's parameters."""

from collections.abc import Iterator
from typing import TypeGuard

from msgspec.structs import replace

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...providers import TRAITS
from ...providers.facts import Parameter, Signature
from ...providers.signatures import as_plain_text, of_python
from ..project import Place, Project
from ..python.resolver.values import External, PythonFunction
from .findings import Finding
from .fit import misfit
from .guards import may_be_wrong

_OPTIONS = Parameter("options", "rest of keywords")  # of the compiler, which differ from device to device


def mismatched_launches(project: Project, path: str, scope: Scope) -> Iterator[Finding]:
    for call in scope.body.nodes:
        if type(call) is nodes.Call and type(call.function) is nodes.Subscript:
            kernel, arguments = call.function.value, _arguments(project, path, call)
            if arguments and isinstance(kernel, nodes.Name | nodes.Attribute):
                yield from _of_launch(project, path, kernel, arguments)


def _arguments(project: Project, path: str, call: nodes.Call) -> nodes.Arguments | None:
    """Strides are often spread, from a tuple that is written out nearby."""
    counts = [_length(project, path, each.operands[0]) if nodes.is_spread(each) else 1 for each in call.arguments]
    if call.spreads_keywords or None in counts:
        return None
    return nodes.Arguments(sum(filter(None, counts)), tuple(name for name, _ in call.keywords))


def _length(project: Project, path: str, spread: nodes.Expression) -> int | None:
    """Of a tuple, if all that it may be agree."""
    values = [spread]
    if isinstance(spread, nodes.Name):
        values = [each.value for each in project.resolver.definitions(path, spread.name, spread.at).definitions]
    options = (option for each in values for option in (each.options if isinstance(each, nodes.Either) else [each]))
    lengths = {len(each.items) if _is_plain_tuple(each) else None for each in options}
    return lengths.pop() if len(lengths) == 1 else None


def _is_plain_tuple(value: nodes.Expression) -> TypeGuard[nodes.Collection]:
    is_tuple = isinstance(value, nodes.Collection) and value.type == "tuple" and not value.is_computed
    return is_tuple and not any(map(nodes.is_spread, nodes.parts(value)))


def _of_launch(
    project: Project, path: str, kernel: nodes.Name | nodes.Attribute, arguments: nodes.Arguments
) -> Iterator[Finding]:
    match project.resolver.evaluate(path, kernel):
        case (PythonFunction() as function,) if (scope := project.resolver.scope(function)).name == kernel.name:
            parameters = _parameters(project, function.path, scope)
        case _:
            return
    found = misfit(Signature((*parameters, _OPTIONS)), arguments) if parameters else None
    if found and not may_be_wrong(project.resolver, path, kernel.at) and _is_as_defined(project, function.path, scope):
        message = f"this launch {found.cause}, and `{scope.name}` takes `{as_plain_text(Signature(parameters))}`"
        other_side = Place(function.path, (scope.at, scope.at + len(scope.name)), "the kernel")
        yield Finding(path, (kernel.at, kernel.at + len(kernel.name)), "launch-mismatch", message, other_side)


def _parameters(project: Project, path: str, kernel: Scope) -> tuple[Parameter, ...]:
    """Nothing unless all its decorators are known. Those that one of them may supply have a default."""
    named = (each.function if isinstance(each, nodes.Call) else each for each in kernel.decorators)
    values = [project.resolver.evaluate(path, each) for each in named]
    decorators = {each.name if isinstance(each, External) else "" for own in values for each in own}
    if decorators.isdisjoint(TRAITS.launched_by_subscript):
        return ()
    others = decorators.difference(TRAITS.launched_by_subscript)
    if not others:
        return of_python(kernel.parameters)
    strings = {each.value for each in nodes.walk(kernel.decorators) if isinstance(each, nodes.String)}
    start = min((each.at for each in kernel.decorators if isinstance(each, nodes.Call)), default=kernel.at)
    merges = project.sources.text(path).find("**", start, kernel.at) >= 0
    are_all_written = not merges and all(map(_spells_its_names, _supplies(kernel)))

    def as_supplied(each: Parameter) -> Parameter:
        is_constant = bool(each.annotation) or each.name.isupper()
        may_be_supplied = each.name in strings or (is_constant and not are_all_written)
        return replace(each, default="...") if may_be_supplied else each

    return tuple(map(as_supplied, of_python(kernel.parameters))) if others <= set(TRAITS.supplying_decorators) else ()


def _spells_its_names(supply: nodes.Expression) -> bool:
    """All configurations supply the same parameters, so one that is written out is enough."""
    dictionaries = [each for each in nodes.walk([supply]) if isinstance(each, nodes.Dictionary)]
    return any(each.keys for each in dictionaries) and all(
        isinstance(key, nodes.String) for each in dictionaries for key in each.keys
    )


def _supplies(kernel: Scope) -> Iterator[nodes.Expression]:
    """What each decorator is given first."""
    calls = (each for each in kernel.decorators if isinstance(each, nodes.Call))
    return (part for call in calls for part in nodes.parts(call)[1:2])


def _is_as_defined(project: Project, path: str, kernel: Scope) -> bool:
    """Its name is not given to a wrapper of it afterwards."""
    around = project.sources.chain_to(path, kernel.at)[-2]
    return len(around.body.definitions.get(kernel.name, ())) == 1

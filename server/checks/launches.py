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
_FIRST_KEYWORDS = dict(TRAITS.supplying_decorators)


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
        if any(spread.name in scope.body.augmented for scope in project.resolver.chain(path, spread.at)):
            return None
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
    decorators = [(_imported_name(project, path, each), each) for each in kernel.decorators]
    others = [(name, each) for name, each in decorators if name not in TRAITS.launched_by_subscript]
    if len(others) == len(decorators) or not all(name in _FIRST_KEYWORDS for name, _ in others):
        return ()
    parameters, supplied = of_python(kernel.parameters), set[str]()
    for name, decorator in others:
        if isinstance(decorator, nodes.Call):
            may_merge = "**" in project.sources.text(path)[decorator.at : kernel.at]
            supplied |= _supplied_by(decorator.argument(0, _FIRST_KEYWORDS[name]), parameters, may_merge)
    return tuple(replace(each, default="...") if each.name in supplied else each for each in parameters)


def _imported_name(project: Project, path: str, decorator: nodes.Expression) -> str:
    match project.resolver.evaluate(path, decorator.function if isinstance(decorator, nodes.Call) else decorator):
        case (External(name),):
            return name
        case _:
            return ""


def _supplied_by(supply: nodes.Expression | None, parameters: tuple[Parameter, ...], may_merge: bool) -> set[str]:
    """The names that it spells. Unless those are surely all, any constant of the kernel may be among them."""
    parts = nodes.walk([supply] if supply else [])
    spelled = {each.value for each in parts if isinstance(each, nodes.String)}
    calls = (each for each in parts if isinstance(each, nodes.Call))
    # All configurations supply the same parameters, so those that are written out speak for the rest.
    tables = [call.argument(0) for call in calls if nodes.last_name(call.function) in TRAITS.configuration_classes]
    if not may_merge and all(map(_spells_its_keys, tables or [supply])):
        return spelled
    return spelled | {each.name for each in parameters if each.annotation or each.name.isupper()}


def _spells_its_keys(table: nodes.Expression | None) -> bool:
    keys = table.keys if isinstance(table, nodes.Dictionary) else ()
    return bool(keys) and all(isinstance(key, nodes.String) for key in keys)


def _is_as_defined(project: Project, path: str, kernel: Scope) -> bool:
    """Its name is not given to a wrapper of it afterwards."""
    around = project.sources.chain_to(path, kernel.at)[-2]
    return len(around.body.definitions.get(kernel.name, ())) == 1

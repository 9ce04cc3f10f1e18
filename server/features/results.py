"""The type that a binding returns or holds, as far as that is sure."""

from collections.abc import Iterable

from ...patterns.expression import pattern
from ...patterns.names import last_part, scope_part
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...patterns.types import Type, parse_type
from ...providers.facts import Gives
from ..bindings.conversion import Conversion
from ..bindings.links import Link
from ..bindings.python_types import MAYBE_NONE, NONE, SELF, UNKNOWN, PythonType, union
from ..project import Project
from ..python.resolver.values import Builtin, External, Instance, Native, NativeObject, Value

_SCALARS = ("int", "float", "bool", "str", "bytes")
_PLAIN = (*_SCALARS, "list", "dict", "set", "frozenset", "tuple", "complex")
_OF_BUILTINS = {
    **{f"builtins.{name}": name for name in _PLAIN},
    "builtins.len": "int",
    "builtins.hash": "int",
    "builtins.repr": "str",
    "builtins.sorted": "list",
    **{f"builtins.{name}": "bool" for name in ("isinstance", "hasattr", "any", "all")},
}
_OF_STRINGS = {"decode": "str", "encode": "bytes"}  # the methods, whatever they are called on
_YIELDS = pattern(r"(?m) ^ [^\#\n]*? \b yield \b")
# A body that only stands in for an override's.
_IS_PLACEHOLDER = pattern(r"""(?m) ^ \s*+ (?: raise \b [^\n]*+ | pass | \.\.\. | [^\n]* ["'] ) \s*+ \Z""")
_MOST_STEPS = 5  # from an expression to the variable or the function that gives its value


def result_of(project: Project, link: Link, depth: int = 0) -> PythonType:
    binding, conversion = link.binding, Conversion(project.linker, project.symbols, link.file)
    if annotation := binding.result or _stated_elsewhere(project, link):
        return conversion.of_annotation(annotation)
    if link.is_read_as_python:
        return _Inference(project, link.path).of_binding(link, depth + 1)
    if binding.returns is None or binding.returns.is_guess:
        return UNKNOWN
    body = next((each for each in binding.bodies[:1] if not each.mark), None)
    if body is None or not binding.returns.steps or len(_returned(project, link, body.symbol, None)) < 2:
        return project.resolver.derived_result(link)
    # A derivation goes by a function's name alone, and its overloads differ.
    chosen = _returned(project, link, body.symbol, body.parameters)
    return (
        conversion.of_native(conversion.in_scope(chosen.pop(), scope_part(body.symbol)))
        if len(chosen) == 1
        else UNKNOWN
    )


def _stated_elsewhere(project: Project, link: Link) -> str:
    """By the file that defines its function, if all its definitions agree."""
    symbol = next((body.symbol for body in link.binding.bodies[:1] if not body.mark), "")
    stated = {(path, each.function): each.result for path, each in project.store.facts.find(Gives, last_part(symbol))}
    functions = project.symbols.functions(symbol, link.file) if stated else ()
    results = {stated.get((each.path, each.function.name), "") for each in functions}
    return results.pop() if len(results) == 1 else ""


def _returned(project: Project, link: Link, symbol: str, parameters: str | None) -> set[Type]:
    return {parse_type(each.function.returns) for each in project.symbols.functions(symbol, link.file, parameters)}


class _Inference:
    """For a file that is read as Python. Unlike the resolver, it gives up on any value that it has not fully seen."""

    def __init__(self, project: Project, path: str) -> None:
        self._project, self._resolver, self._path = project, project.resolver, path

    def of_binding(self, link: Link, depth: int) -> PythonType:
        mark = next((body.mark for body in link.binding.bodies if body.mark), link.mark)
        at, _ = self._project.store.facts.span(link.path, mark)
        scope = self._project.sources.chain_to(self._path, at)[-1]
        if scope.kind == "function" and scope.at == at:
            return self._of_function(scope, depth)
        held = self._of_name(nodes.Name(link.name, scope.end - 1), depth) if scope.kind == "module" else UNKNOWN
        return UNKNOWN if held == NONE else held

    def _of_function(self, function: Scope, depth: int) -> PythonType:
        text = self._project.sources.text(self._path)
        if _YIELDS.search(text, function.start, function.end):
            return UNKNOWN if function.body.children else PythonType("collections.abc.Generator", (UNKNOWN,) * 3)
        if not function.body.returns:
            return UNKNOWN if _IS_PLACEHOLDER.search(text[function.start : function.end]) else NONE
        returned = _agreed(self._of(each, depth) for each in function.body.returns)
        return UNKNOWN if returned == NONE else returned

    def _of(self, node: nodes.Expression, depth: int) -> PythonType:
        match node:
            case _ if depth > _MOST_STEPS:
                return UNKNOWN
            case nodes.Constant(type_) | nodes.Collection(type_, _, False):
                return PythonType(type_)
            case nodes.String() | nodes.Formatted() | nodes.Operation("%", (nodes.String(), *_)):
                return PythonType("str")
            case nodes.Dictionary():
                return PythonType("dict")
            case nodes.Operation("in"):
                return PythonType("bool")
            case nodes.Operation("==", operands):
                are_scalars = all(self._of(each, depth + 1).of in _SCALARS for each in operands)
                return PythonType("bool") if are_scalars else UNKNOWN
            case nodes.Either(options):
                return _agreed(self._of(each, depth + 1) for each in options)
            case nodes.Typed(annotation):
                return _agreed(map(_of_value, self._resolver.evaluate(self._path, nodes.Typed(annotation))))
            case nodes.Name():
                return self._of_name(node, depth)
            case nodes.Attribute():
                fields = self._named_by(node)
                return _agreed(self._held_by(each, depth) for each in fields)
            case nodes.Call(nodes.Attribute(receiver, name)) if name in _OF_STRINGS or type(receiver) is nodes.String:
                is_of_string = not any(isinstance(each, Native) for each in self._named_by(node.function))
                type_ = _OF_STRINGS.get(name, "str" if name in ("format", "join") else "")
                return PythonType(type_) if is_of_string else UNKNOWN
            case nodes.Call(function):
                return _agreed(self._given_by(each, depth) for each in self._named_by(function))
            case _:
                return UNKNOWN

    def _of_name(self, name: nodes.Name, depth: int) -> PythonType:
        """Every value that it is given anywhere in its scope counts."""
        scope = self._resolver.definitions(self._path, name.name, name.at).scope
        values = [each.value for each in scope.body.definitions.get(name.name, ()) if not each.confined]
        match values:
            case [nodes.Argument(_, 0)] if name.name == "self":
                return SELF
            case [nodes.Argument(_, index), *_] if annotation := scope.parameters[index].annotation:
                return self._of(nodes.Typed(annotation), depth + 1)
            case _:
                is_changed = f"{name.name} +=" in self._project.sources.text(self._path)[scope.start : scope.end]
                type_ = _agreed(self._of(each, depth + 1) for each in values)
                return UNKNOWN if is_changed and type_.of == "int" and type(values[0]) is not nodes.Typed else type_

    def _named_by(self, node: nodes.Expression) -> tuple[Value, ...]:
        """Nothing if it is a guess."""
        resolver = self._resolver
        resolver.inference.guessed = False
        if isinstance(node, nodes.Attribute):
            values = resolver.attribute_at(self._path, node)
        else:
            values = resolver.evaluate(self._path, node)
        return () if resolver.inference.guessed else values

    def _held_by(self, field: Value, depth: int) -> PythonType:
        if isinstance(field, Native) and field.links[0].binding.kind in ("attribute", "constant"):
            return _of_another(result_of(self._project, field.links[0], depth))
        return UNKNOWN

    def _given_by(self, callee: Value, depth: int) -> PythonType:
        if isinstance(callee, External):
            return PythonType(_OF_BUILTINS.get(callee.name, ""))
        if not isinstance(callee, Native):
            return UNKNOWN
        linker, link = self._project.linker, callee.links[0]
        if linker.kind(link) == "class":
            classes = linker.structure.values(link)
            return PythonType(classes[0]) if len(classes) == 1 else UNKNOWN
        is_function = link.binding.kind in ("function", "method")
        return _agreed(_of_another(result_of(self._project, each, depth)) for each in callee.links if is_function)


def _of_another(result: PythonType) -> PythonType:
    """Another method's `Self` is that of another object."""
    return UNKNOWN if SELF in result.options else result


def _of_value(value: Value) -> PythonType:
    match value:
        case Builtin(type_) if type_ in _PLAIN and value.real is None:
            return PythonType(type_)
        case Instance(NativeObject(class_)):
            return PythonType(class_)
        case _:
            return UNKNOWN


def _agreed(types: Iterable[PythonType]) -> PythonType:
    """Of several types, a caller mostly knows which it gets, and so must not be made to check."""
    options = union(types).options
    others = [each for each in options if each not in (NONE, MAYBE_NONE)]
    if len(others) > 1 or not all(each.is_known for each in others):
        return UNKNOWN
    return union((*others, MAYBE_NONE)) if others and len(options) > 1 else union(options)

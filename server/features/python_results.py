"""The result of a function that is read as Python, as one in Cython is."""

from collections.abc import Callable, Iterable

from ...patterns.expression import occurrences, pattern
from ...patterns.languages import code_of
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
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
_CODEC = pattern(r"(?i) utf | ascii | latin")
_GLOBAL = pattern(r"\b global [ ]++ ([\w, ]++)")
_AUGMENTED = pattern(r"(\w++) [ ]*+ [-+*/%@&|^]++ =")
# A body that only stands in for an override's.
_IS_PLACEHOLDER = pattern(r"""(?m) ^ \s*+ (?: raise \b [^\n]*+ | pass | \.\.\. | [^\n]* ["'] ) \s*+ \Z""")
_MOST_STEPS = 5  # from an expression to the variable or the function that gives its value


class PythonResults:
    """Unlike the resolver, it gives up on any value that it has not fully seen."""

    def __init__(self, project: Project, path: str, result_of: Callable[[Link, int], PythonType]) -> None:
        """`result_of` is for the other bindings that it calls, at a depth."""
        self._project, self._resolver, self._path, self._result_of = project, project.resolver, path, result_of

    def _code_of(self, scope: Scope) -> str:
        return code_of(self._path, self._project.sources.text(self._path)[scope.start : scope.end])

    def of_binding(self, link: Link, depth: int) -> PythonType:
        mark = next((body.mark for body in link.binding.bodies if body.mark), link.mark)
        at, _ = self._project.store.facts.span(link.path, mark)
        scope = self._project.sources.chain_to(self._path, at)[-1]
        if scope.kind == "function" and scope.at == at:
            return self._of_function(scope, depth)
        held = self._of_name(nodes.Name(link.name, scope.end - 1), depth) if scope.kind == "module" else UNKNOWN
        return UNKNOWN if held == NONE else held

    def _of_function(self, function: Scope, depth: int) -> PythonType:
        code = self._code_of(function)
        if occurrences(code, "yield"):
            return UNKNOWN if function.body.children else PythonType("collections.abc.Generator", (UNKNOWN,) * 3)
        if not function.body.returns:
            return UNKNOWN if _IS_PLACEHOLDER.search(code) else NONE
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
            case nodes.Call(nodes.Attribute(nodes.String(), "format" | "join")):
                return PythonType("str")
            case nodes.Call(nodes.Attribute(_, "encode" | "decode" as way), (nodes.String(codec), *_)) if _CODEC.match(
                codec
            ):
                return PythonType("bytes" if way == "encode" else "str")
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
                type_ = _agreed(self._of(each, depth + 1) for each in values)
                is_declared = any(type(each) is nodes.Typed for each in values[:1])
                return type_ if is_declared or not self._may_change_type(name.name, scope, type_) else UNKNOWN

    def _may_change_type(self, name: str, scope: Scope, type_: PythonType) -> bool:
        """As a number does by `total += rows`, and a module's variable in any function."""
        if scope.kind == "module":
            return any(
                name in each.replace(",", " ").split()
                for each in _GLOBAL.findall(self._project.sources.text(self._path))
            )
        return type_.of in ("int", "float", "bool") and name in _AUGMENTED.findall(self._code_of(scope))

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
            return _without_self(self._result_of(field.links[0], depth))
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
        return _agreed(_without_self(self._result_of(each, depth)) for each in callee.links if is_function)


def _without_self(result: PythonType) -> PythonType:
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

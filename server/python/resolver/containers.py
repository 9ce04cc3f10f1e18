"""Built-in containers, iteration, subscripts, operators and `with`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....patterns.python import nodes
from ....patterns.python.specials import method_of, reflected_method_of
from . import attributes, calls, natives
from .values import (
    CAUGHT,
    MISSING,
    UNKNOWN,
    Builtin,
    External,
    Instance,
    Namespace,
    Native,
    NativeObject,
    PythonClass,
    Unsure,
    Value,
    Values,
    known,
    list_of,
    union,
    unnamed,
)

if TYPE_CHECKING:
    from .resolver import Resolver

_SAMPLE = 8  # items of a literal that are evaluated
_FIRST_OPERATORS = 6  # of a chain, which decide its type
_SEQUENCES = frozenset(("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "collections.deque"))
_SCALARS = {
    **{
        name: name
        for name in ("int", "float", "bool", "str", "bytes", "bytearray", "memoryview", "complex", "dict", "slice")
    },
    "len": "int",
    "isinstance": "bool",
    "hasattr": "bool",
    "repr": "str",
    "chr": "str",
}
# These give back whatever they were given, or what a file or a callback held.
_ANYTHING = (
    "builtins.",
    "pickle.",
    "functools.",
    "itertools.",
    "operator.",
    "random.choice",
    "weakref.",
    "typing.",
    "contextlib.",
    "dataclasses.",
)


def evaluate(resolver: Resolver, path: str, node: nodes.Expression) -> Values:
    def sample(items: tuple[nodes.Expression, ...]) -> Values:
        return unnamed(union(resolver.evaluate(path, item) for item in items[:_SAMPLE])) or UNKNOWN

    match node:
        case nodes.Collection("tuple", items) if 1 < len(items) <= _SAMPLE:
            return (Builtin("tuple", tuple(resolver.evaluate(path, item) or UNKNOWN for item in items)),)
        case nodes.Collection(type_, items):
            return (Builtin(type_, (sample(items),)),)
        case nodes.Dictionary(keys, values):
            return (Builtin("dict", (sample(keys), sample(values))),)
        case nodes.Element(value, index):
            return union(element(resolver, v, index) for v in resolver.evaluate(path, value)) or UNKNOWN
        case nodes.Subscript(value, index):
            return union(_item(resolver, v, index) for v in resolver.evaluate(path, value)) or UNKNOWN
        case nodes.Entered(value):
            return union(_entered(resolver, v) for v in resolver.evaluate(path, value))
        case nodes.Operation("and", operands):
            return resolver.evaluate(path, operands[-1])
        case nodes.Operation("in"):
            return (Builtin("bool"),)
        case nodes.Operation(operator, (only,), signs):
            return _operation(resolver, signs[0].text if signs else operator, sample((only,)), None)
        case nodes.Operation(operator, (first, *rest), signs):
            values = sample((first,))
            for sign, operand in zip(
                [each.text for each in signs] or [operator], rest[:_FIRST_OPERATORS], strict=False
            ):
                values = _operation(resolver, sign, values, sample((operand,)))
            return values
        case _:
            return UNKNOWN


def element(resolver: Resolver, value: Value, index: int | None = None, iterating: bool = False) -> Values:
    match value:
        case Builtin("tuple", items) if len(items) > 1:
            return items[index] if index is not None and -len(items) <= index < len(items) else unnamed(union(items))
        case Builtin("str"):
            return (value,)
        case Builtin(_, items):
            return items[0] if items else UNKNOWN
        case Instance() if iterating:
            return calls.invoke(resolver, value, "__next__")
        case Instance():
            iterators = known(calls.invoke(resolver, value, "__iter__"))
            found = known(union(element(resolver, iterator, iterating=True) for iterator in iterators))
            return found or _indexed(resolver, value)
        case _:
            return _opaque(value)


def caught(errors: Values) -> Values:
    """What `pytest.raises(Crack)` gives: entering it gives the receiver of a `Crack`."""
    return list_of((Builtin(CAUGHT, (errors,)),))


def method_result(method: Builtin) -> Values:
    type_, _, name = method.type.partition(".")
    items = method.items
    if type_ == "dict" and len(items) == 2:
        views = {"keys": list_of(items[0]), "values": list_of(items[1]), "items": list_of((Builtin("tuple", items),))}
        return views.get(name) or (
            items[1] if name in ("get", "pop", "setdefault") else (Builtin(type_, items, method.real),)
        )
    if type_ in ("str", "bytes"):
        text = Builtin({"encode": "bytes", "decode": "str"}.get(name, type_))
        return (Builtin("list", ((text,),)),) if "split" in name else (text,)
    if name == "copy":
        return (Builtin(type_, items, method.real),)
    return items[0] if items and name in ("pop", "popleft") else UNKNOWN


def builtin_result(resolver: Resolver, path: str, function: str, arguments: tuple[nodes.Expression, ...]) -> Values:
    """What a function from outside the workspace gives."""

    def elements(argument: nodes.Expression) -> Values:
        return resolver.evaluate(path, nodes.Element(argument))

    name = function.removeprefix("builtins.")
    if name in _SEQUENCES:
        items = elements(arguments[0]) if arguments else UNKNOWN
        real = None if name in ("list", "sorted", "tuple", "set") else function
        return (Builtin(name if name in ("tuple", "set") else "list", (items,), real),)
    if name in _SCALARS:
        return (Builtin(_SCALARS[name]),)
    if name == "range":
        return list_of((Builtin("int"),))
    if name == "enumerate" and arguments:
        return list_of((Builtin("tuple", ((Builtin("int"),), elements(arguments[0]))),))
    if name == "zip" and len(arguments) > 1:
        return list_of((Builtin("tuple", tuple(map(elements, arguments[:_SAMPLE]))),))
    if name in ("next", "min", "max", "sum") and len(arguments) == 1:
        return elements(arguments[0])
    if name in ("collections.defaultdict", "collections.OrderedDict"):
        return (Builtin("dict", real=name),)
    return UNKNOWN if function.startswith(_ANYTHING) and name != "open" else (External(f"{function}()"),)


def _item(resolver: Resolver, value: Value, index: nodes.Expression) -> Values:
    constant = index if isinstance(index, nodes.Constant) else nodes.Constant("")
    match value:
        case Builtin("dict", items):
            return items[1] if len(items) == 2 else UNKNOWN
        case Builtin() if constant.type == "slice":
            return (value,)
        case Builtin():
            return element(resolver, value, int(constant.text) if constant.text.removeprefix("-").isdecimal() else None)
        case Instance():
            return (value,) if constant.type == "slice" and _is_native(resolver, value) else _indexed(resolver, value)
        case Namespace() if isinstance(index, nodes.String):
            return attributes.attribute(resolver, value, index.value)
        case PythonClass() | NativeObject() | Native():
            return (value,)
        case _:
            return _opaque(value)


def _indexed(resolver: Resolver, value: Instance) -> Values:
    """An array whose code does not tell what indexing gives, gives arrays of its own kind."""
    found = calls.invoke(resolver, value, "__getitem__")
    if known(found) or not _is_native(resolver, value):
        return found
    return (value,) if known(attributes.attribute(resolver, value, "ndim")) else found


def _entered(resolver: Resolver, value: Value) -> Values:
    if isinstance(value, Builtin):  # a generator, under `@contextmanager`
        return element(resolver, value)
    return (isinstance(value, Instance) and known(calls.invoke(resolver, value, "__enter__"))) or (value,)


def _operation(resolver: Resolver, sign: str, left: Values, right: Values | None) -> Values:
    """An operator that a native class is not seen to have is taken to keep its type."""
    operands, method = union([left, right or ()]), method_of(sign, is_unary=right is None)
    instances = [value for value in natives.contents(resolver, operands) if isinstance(value, Instance)]
    for value in instances:
        methods = [method] if value in left or right is None else [reflected_method_of(sign), method]
        other = (right or ()) if value in left else left
        found = next(filter(None, (known(calls.invoke(resolver, value, each, other)) for each in methods)), ())
        if found or _is_native(resolver, value):
            return found or (value,)
    if instances or any(isinstance(value, Unsure) for value in operands):
        # `"%d" % x` and `[0] * x` keep their type, whatever `x` is.
        kept = [value for value in operands if isinstance(value, Builtin) and value.type in ("str", "list", "bytes")]
        return tuple(kept) if kept and sign in "+*%" else UNKNOWN
    return tuple(value for value in operands if isinstance(value, External)) or operands[:1]


def _is_native(resolver: Resolver, value: Instance) -> bool:
    return any(isinstance(entry, NativeObject) for entry in attributes.lineage(resolver, value.of))


def _opaque(value: Value) -> Values:
    if isinstance(value, External) and not value.name.startswith(("sys.modules", "collections.", "pytest.")):
        return (value,)
    return MISSING if value is Unsure.MISSING else UNKNOWN

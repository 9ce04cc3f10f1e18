"""What the statements of a function add to the modules that it is given or makes.

fn register(m: &Bound<'_, PyModule>) -> PyResult<()> {
    let glazes = PyModule::new(m.py(), "glazes")?;
    glazes.add_function(wrap_pyfunction!(mix, &glazes)?)?;
    m.add_submodule(&glazes)?;
    m.add("HOT", 1280)?;
    shelves::register(m)
}
"""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ....patterns.rust.attributes import arguments_of, content_span
from ....patterns.rust.source import Item, descendants
from ...facts import UNREADABLE, Binding, Fact, Made, Named, Ownership, Term, Text
from .context import CONVENTION, Context

MODULE_TYPE = "PyModule"

_ADDING_A_ROW = ("add_function", "add_wrapped", "add_submodule")
_ADDING_BY_NAME = ("add", "setattr")
_WRAPPING_MACROS = ("wrap_pyfunction", "wrap_pyfunction_bound", "wrap_pymodule")
_MAKERS = ((MODULE_TYPE, "new"), (MODULE_TYPE, "new_bound"))
_IMPORTERS = ("import", "import_bound")
_TRANSPARENT = ("reference_expression", "try_expression", "parenthesized_expression")
_PASSING_ON = frozenset(
    "unwrap expect clone clone_ref as_ref as_borrowed bind into into_bound unbind into_any as_any to_owned".split()
)
# The methods of a module that add nothing to it.
_READING = frozenset("py name filename index getattr hasattr gil_used repr str is as_ptr".split())
# The methods that are given a module, and only keep it.
_KEEPING = ("set_item", *_ADDING_A_ROW, *_ADDING_BY_NAME)
_WRAPPING_VARIANTS = ("Ok", "Some")
_OPAQUE = ("macro_invocation", "struct_expression", "tuple_expression", "array_expression")


class _Module(NamedTuple):
    """One that is made here has a `name`."""

    term: Term
    name: Text | None = None


class _Row(NamedTuple):
    path: tuple[str, ...]


class _Class(NamedTuple):
    path: tuple[str, ...]


_Value = _Module | _Row | _Class | None


class _Call(NamedTuple):
    """`receiver.name::<types>(arguments)`, where the name is the last of `path`."""

    receiver: Node | None
    path: tuple[str, ...]
    types: list[Node]
    arguments: list[Node]

    @property
    def name(self) -> str:
        return "".join(self.path[-1:])


class Additions:
    """`target` stands for the module that the function is given, or for the one to which its result is added."""

    def __init__(self, context: Context, function: Item, target: Term) -> None:
        self._context, self._source, self._function, self._target = context, context.source, function, target
        self._made: dict[int, Made] = {}
        self._added: set[Term] = set()
        self._variables: dict[str, _Value] = {
            self._source.field(parameter.node, "pattern"): _Module(target)
            for parameter in self._source.items(function.node.child_by_field_name("parameters"))
            if MODULE_TYPE in self._source.field(parameter.node, "type")
        }

    def facts(self) -> Iterator[Fact]:
        for node in descendants(self._function.node):
            if node.type == "let_declaration":
                value = self._value(node.child_by_field_name("value"))
                self._variables[self._source.field(node, "pattern")] = value
            elif node.type == "call_expression":
                yield from self._of_call(self._call(node))
            elif node.type in _OPAQUE and self._value(node) is None:
                yield from self._lost_in(node)
        if MODULE_TYPE in self._source.field(self._function.node, "return_type"):
            made = (value for value in self._variables.values() if isinstance(value, _Module) and value.name)
            for module in [module for module in made if module.term not in self._added][:1]:
                yield from self._add(self._target, module)

    def _of_call(self, call: _Call) -> Iterator[Fact]:
        receiver = self._value(call.receiver)
        if not isinstance(receiver, _Module):
            yield from self._handed_on(call)
        elif call.name == "add_class" and call.types:
            yield from self._add(receiver.term, _Row(self._source.path(call.types[:1])))
        elif call.name in _ADDING_A_ROW and call.arguments:
            yield from self._add(receiver.term, self._value(call.arguments[0]) or self._result(call.arguments[0]))
        elif call.name in _ADDING_BY_NAME and len(call.arguments) == 2:
            yield from self._add_by_name(receiver.term, self._string(call.arguments[0]), self._value(call.arguments[1]))
        elif call.name not in _READING | _PASSING_ON and not isinstance(receiver.term, Named):
            yield from self._add(receiver.term, None)  # a trait's method, or the way to its dictionary

    def _handed_on(self, call: _Call) -> Iterator[Fact]:
        """Which method a call on a value runs is not known, so that may add anything."""
        if call.name in (_KEEPING if call.receiver else _WRAPPING_VARIANTS):
            return
        for value in map(self._value, call.arguments):
            if isinstance(value, _Module):
                yield from self._add(value.term, None if call.receiver else _Row(call.path))

    def _lost_in(self, holder: Node) -> Iterator[Fact]:
        """A module that goes into a macro, a struct or a tuple may get anything added."""
        for word in sorted({self._source[node] for node in descendants(holder) if node.type == "identifier"}):
            if isinstance(module := self._variables.get(word), _Module):
                yield from self._add(module.term, None)

    def _add(self, module: Term, value: _Value) -> Iterator[Fact]:
        match value:
            case _Row(path):
                yield Ownership(self._context.row_at(path), module)
            case _Module(term, Text(dotted, mark)):
                self._added.add(term)
                yield Binding(Text(dotted.rpartition(".")[2], mark), "module", CONVENTION, (module,), value=term)
            case _:
                yield Binding(UNREADABLE, "function", CONVENTION, (module,))

    def _add_by_name(self, module: Term, name: Text | None, value: _Value) -> Iterator[Fact]:
        """What is added under its own name is bound where it is declared."""
        if name is None:
            yield from self._add(module, None)
        elif isinstance(value, _Class | _Row) and value.path[-1:] == (name.value,):
            yield from self._add(module, _Row(value.path))
        elif isinstance(value, _Module):
            yield from self._add(module, value._replace(name=name))
        else:
            class_ = self._context.class_at(value.path) if isinstance(value, _Class) else None
            yield Binding(name, "constant", CONVENTION, (module,), value=class_)

    def _value(self, node: Node | None) -> _Value:
        node = self._unwrapped(node)
        if node is None or node.type == "identifier":
            return self._variables.get(self._source[node])
        if node.type == "macro_invocation":
            is_wrapping = "".join(self._source.path(node.children_by_field_name("macro"))[-1:]) in _WRAPPING_MACROS
            arguments = arguments_of(node.named_children[-1])
            return _Row(self._source.path(arguments[0])) if is_wrapping and arguments else None
        if node.type != "call_expression":
            return None
        call = self._call(node)
        if call.name in _WRAPPING_VARIANTS and call.arguments:
            return self._value(call.arguments[0])
        name = self._string(call.arguments[-1]) if call.arguments else None
        if call.path[-2:] in _MAKERS and name:
            return _Module(self._made.setdefault(node.start_byte, self._context.made()), name)
        if call.name in _IMPORTERS and name:
            return _Module(Named(name.value))
        if call.name.startswith("get_type") and call.types:  # py.get_type::<Crack>()
            return _Class(self._source.path(call.types[:1]))
        return _Class(call.path[:-1]) if call.name.startswith("type_object") else None

    def _result(self, node: Node) -> _Row | None:
        """The row of the function whose result this is."""
        inner = self._unwrapped(node)
        return _Row(self._call(inner).path) if inner and inner.type == "call_expression" else None

    def _unwrapped(self, node: Node | None) -> Node | None:
        """The `x` of `&x.unwrap()?`, and the macro of `wrap_pymodule!(x)(py)`."""
        while node:
            called = node.child_by_field_name("function")
            if node.type in _TRANSPARENT and node.named_children:
                node = node.named_children[-1]
            elif called and called.type == "macro_invocation":
                node = called
            elif called and self._source.field(called, "field") in _PASSING_ON:
                node = called.child_by_field_name("value")
            else:
                break
        return node

    def _call(self, node: Node) -> _Call:
        called, listed = node.child_by_field_name("function") or node, node.child_by_field_name("arguments")
        types = called.child_by_field_name("type_arguments")
        called = called.child_by_field_name("function") or called if types else called
        method = called.child_by_field_name("field")
        receiver = called.child_by_field_name("value") if method else None
        arguments = [item.node for item in self._source.items(listed)]
        return _Call(receiver, self._source.path([method or called]), types.named_children if types else [], arguments)

    def _string(self, node: Node) -> Text | None:
        """Also that of `intern!(py, "name")`."""
        last = node.named_children[-1].named_children[-1:] if node.type == "macro_invocation" else [node]
        if [each.type for each in last] != ["string_literal"]:
            return None
        span = content_span(last)
        return Text(self._source.text[slice(*span)], self._context.marks.at(span))

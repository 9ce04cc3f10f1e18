"""From tree-sitter's expressions to ours."""

import sys
from collections.abc import Callable
from typing import ClassVar

from tree_sitter import Node

from ..expression import pattern
from ..limits import PYTHON_DEPTH
from .nodes import (
    UNKNOWN,
    Attribute,
    Call,
    Collection,
    Constant,
    Dictionary,
    Either,
    Element,
    Expression,
    Formatted,
    Lambda,
    Name,
    Operation,
    Sign,
    String,
    Subscript,
    Typed,
    dotted,
)
from .scopes import Definition, Store, Suite
from .specials import Construct

_CONSTANTS = {
    kind: Constant(type_)
    for kind, type_ in {"float": "float", "true": "bool", "false": "bool", "none": "None", "ellipsis": "None"}.items()
}
_COLLECTIONS = {"list": "list", "set": "set", "tuple": "tuple", "expression_list": "tuple", "type_parameter": "tuple"}
_PATTERNS = frozenset(("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"))
_TRANSPARENT = frozenset(("parenthesized_expression", "type", "await", "as_pattern_target"))
_NO_CODE = ("comment", "line_continuation")
_TYPE_TOKEN = pattern(r"[^\W\d] [\w.]*+ | [\[\],]")  # the parts of "dict[str, kiln.Pot]"
_TEXT = Constant("str")
_LONGEST_NUMBER = 20  # digits: a number matters only as an index or a key
_LONGEST_QUOTED_TYPE = 200


class ExpressionReader:
    """Reads into `body`, the scope at hand. What an expression evaluates but does not keep goes to its list."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.body = Suite()
        self.block_end = len(text)
        self.other_arms_end: int = 0
        self.too_deep_at: int | None = None
        self._depth = 0

    def source(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]

    def sign(self, node: Node) -> Sign:
        return Sign(self.source(node), node.start_byte)

    def note_construct(self, statement: Node, word: str, value: Expression) -> None:
        """`statement` begins with the word, or with `async` and the word."""
        at = self.text.find(word, statement.start_byte)
        self.body.constructs.append(Construct(word if at == statement.start_byte else f"async {word}", at, value))

    def read(self, node: Node | None) -> Expression:
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind == "identifier":
            start = node.start_byte
            return Name(sys.intern(self.text[start : node.end_byte]), start)
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if not self.descend(node):
            return UNKNOWN
        if reader := self._READERS.get(kind):
            found = reader(self, node)
        elif kind in _COLLECTIONS:
            found = Collection(_COLLECTIONS[kind], self.all(node.named_children))
        elif kind in _TRANSPARENT:
            found = next(iter(self.all(node.named_children)), UNKNOWN)
        else:
            found = self._spill(node, UNKNOWN)
        self._depth -= 1
        return found

    def descend(self, node: Node) -> bool:
        """False at the limit, where the node is to be left out."""
        if self._depth == PYTHON_DEPTH:
            self.too_deep_at = node.start_byte
            return False
        self._depth += 1
        return True

    def ascend(self) -> None:
        self._depth -= 1

    def all(self, nodes: list[Node]) -> tuple[Expression, ...]:
        return tuple([self.read(node) for node in nodes if node.type not in _NO_CODE])

    def keep(self, expression: Expression) -> None:
        if expression is not UNKNOWN and not isinstance(expression, Constant):
            self.body.expressions.append(expression)

    def annotation(self, node: Node | None) -> Expression | None:
        return node and self._unquoted(self.read(node))

    def define(self, name: str, value: Expression, at: int, start: int, until: int | None = None) -> None:
        if until is None:
            definition = Definition(value, at, start, self.block_end, self.other_arms_end)
        else:
            definition = Definition(value, at, start, until, confined=True)
        self.body.definitions.setdefault(name, []).append(definition)

    def assign(self, target: Node, value: Expression, start: int, until: int | None = None) -> None:
        if target.type == "identifier":
            self.define(self.source(target), value, target.start_byte, start, until)
            return
        if not self.descend(target):
            return
        items = [item for item in target.named_children if item.type != "comment"]
        if target.type in _PATTERNS:
            starred = any("splat" in item.type for item in items)
            written_out = isinstance(value, Collection) and len(value.items) == len(items) and not starred
            for index, item in enumerate(items):
                part = value.items[index] if written_out and isinstance(value, Collection) else None
                self.assign(item, part or Element(value, None if starred else index), start, until)
        elif items and (target.type in _TRANSPARENT or "splat" in target.type):
            self.assign(items[0], Collection("list", (value,)) if "splat" in target.type else value, start, until)
        else:
            self.body.stores.append(Store(self.read(target), value))
        self.ascend()

    def narrow(self, test: Expression, start: int, until: int) -> None:
        """Record what `test`, if true, says about types from `start` on."""
        match test:
            case Call(Name("isinstance") | Attribute(_, "assertIsInstance"), (subject, types, *_)) if dotted(subject):
                options = Either(types.items) if isinstance(types, Collection) else types
                self.define(dotted(subject), Typed(options), -1, start, until)
            case Operation("and", operands):
                for operand in operands:
                    self.narrow(operand, start, until)
            case _:
                pass

    def _spill(self, node: Node, value: Expression) -> Expression:
        for part in self.all(node.named_children):
            self.keep(part)
        return value

    def _attribute(self, node: Node) -> Expression:
        children = node.named_children
        name = children[-1]
        start = name.start_byte
        return Attribute(self.read(children[0]), sys.intern(self.text[start : name.end_byte]), start)

    def _call(self, node: Node) -> Expression:
        children = node.named_children
        function, listed = self.read(children[0]), children[-1]
        if listed.type != "argument_list":
            return Call(function, (self.read(listed),), at=listed.start_byte)
        return self.applied(function, listed)

    def applied(self, function: Expression, listed: Node) -> Call:
        arguments: list[Expression] = []
        keywords: list[tuple[str, Expression]] = []
        keywords_at: list[int] = []
        spreads_keywords = False
        for item in listed.named_children:
            kind = item.type
            if kind == "keyword_argument":
                keyword, *_, value = item.named_children
                keywords.append((self.source(keyword), self.read(value)))
                keywords_at.append(keyword.start_byte)
            elif kind == "dictionary_splat":
                self._spill(item, UNKNOWN)
                spreads_keywords = True
            elif kind not in _NO_CODE:
                arguments.append(self.read(item))
        return Call(
            function, tuple(arguments), tuple(keywords), listed.start_byte, tuple(keywords_at), spreads_keywords
        )

    def _subscript(self, node: Node) -> Expression:
        children = node.named_children
        value, *indices = self.all(children)
        if node.type == "generic_type" and indices and isinstance(indices[0], Collection):
            indices = list(indices[0].items)
        index = indices[0] if len(indices) == 1 else Collection("tuple", tuple(indices))
        return Subscript(value, index, self.text.find("[", children[0].end_byte))

    def _string(self, node: Node) -> Expression:
        children = node.named_children
        if len(children) < 2:
            return _TEXT
        start, end = children[0].end_byte, children[-1].start_byte
        prefix = self.text[node.start_byte : start].lower()
        if any(child.type == "interpolation" for child in children):
            return Formatted(tuple(map(self._part_of_string, children[1:-1])))
        if "b" in prefix:
            return Constant("bytes")
        return String(self.text[start:end], start)

    def _part_of_string(self, node: Node) -> Expression:
        if node.type == "interpolation":
            return self.read(node.child_by_field_name("expression"))
        return String(self.source(node), node.start_byte)

    def _strings(self, node: Node) -> Expression:
        pieces = self.all(node.named_children)
        if any(isinstance(piece, Formatted) for piece in pieces):
            return Formatted(
                tuple(part for each in pieces for part in (each.parts if isinstance(each, Formatted) else [each]))
            )
        strings = [piece for piece in pieces if isinstance(piece, String)]
        return String("".join(s.value for s in strings), strings[0].at) if 0 < len(strings) == len(pieces) else _TEXT

    def _dictionary(self, node: Node) -> Expression:
        keys: list[Expression] = []
        values: list[Expression] = []
        for item in node.named_children:
            if item.type == "pair":
                keys.append(self.read(item.child_by_field_name("key")))
                values.append(self.read(item.child_by_field_name("value")))
            else:
                self._spill(item, UNKNOWN)
        return Dictionary(tuple(keys), tuple(values))

    def _operation(self, node: Node) -> Expression:
        """The tree of `a + b + c` leans left, and is read from its last operand, without recursion."""
        kind, end = node.type, node.end_byte
        operator = self.source(sign) if (sign := node.child_by_field_name("operator")) else "|"
        operands: list[Node] = []
        signs: list[Sign] = []
        while node.type == kind and len(children := node.named_children) > 1:
            if sign := node.child_by_field_name("operator"):
                if kind == "boolean_operator" and self.source(sign) != operator:
                    break
                signs.append(self.sign(sign))
            operands.append(children[-1])
            node = children[0]
        operands = [node, *reversed(operands)]
        values = self.all(operands)
        if operator == "and":
            for operand, value in zip(operands, values, strict=False):
                self.narrow(value, operand.end_byte, end)
        return Either(values) if operator == "or" else Operation(operator, values, tuple(reversed(signs)))

    def _unary(self, node: Node) -> Expression:
        operand = self.read(node.child_by_field_name("argument"))
        if isinstance(operand, Constant):
            return Constant(operand.type, self.source(node)[:_LONGEST_NUMBER])
        return Operation("-", (operand,), (Sign(self.text[node.start_byte], node.start_byte),))

    def _comparison(self, node: Node) -> Expression:
        """Every ordering and equality is named `==`, and `not in` is named `in`."""
        signs = node.children_by_field_name("operators")
        if not signs or signs[0].type.startswith("is"):
            return self._spill(node, _CONSTANTS["true"])
        operator = "in" if signs[0].type.endswith("in") else "=="
        return Operation(operator, self.all(node.named_children), tuple(map(self.sign, signs)))

    def _conditional(self, node: Node) -> Expression:
        children = [child for child in node.named_children if child.type != "comment"]
        if len(children) != 3:
            return self._spill(node, UNKNOWN)
        chosen, test, otherwise = self.all(children)
        self.keep(test)
        self.narrow(test, node.start_byte, children[0].end_byte)
        return Either((chosen, otherwise))

    def _named(self, node: Node) -> Expression:
        value = self.read(node.child_by_field_name("value"))
        self.assign(node.named_children[0], value, node.end_byte)
        return value

    def _lambda(self, node: Node) -> Expression:
        value, listed = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        if listed and value:
            for parameter in listed.named_children:
                self.keep(self.read(parameter.child_by_field_name("value")))
                name = parameter.named_children[0] if parameter.named_children else parameter
                self.define(self.source(name), UNKNOWN, name.start_byte, listed.end_byte, node.end_byte)
        return Lambda(node.start_byte, self.read(value))

    def _yield(self, node: Node) -> Expression:
        delegates = any(child.type == "from" for child in node.children)
        self.body.yields += [Element(value) if delegates else value for value in self.all(node.named_children)]
        return UNKNOWN

    def _comprehension(self, node: Node) -> Expression:
        item = node.child_by_field_name("body")
        if item is None:
            return self._spill(node, UNKNOWN)
        for clause in node.named_children:
            target = clause.child_by_field_name("left") if clause.type == "for_in_clause" else None
            if target:
                value = Element(self.read(clause.child_by_field_name("right")))
                self.note_construct(clause, "for", value.value)
                self.assign(target, value, item.start_byte, item.end_byte)
                self.assign(target, value, clause.end_byte, node.end_byte)
            elif clause.type == "if_clause":
                for test in self.all(clause.named_children):
                    self.keep(test)
                    self.narrow(test, item.start_byte, item.end_byte)
        if item.type == "pair":
            key, value = (self.read(item.child_by_field_name(field)) for field in ("key", "value"))
            return Dictionary((key,), (value,))
        return Collection("set" if node.type == "set_comprehension" else "list", (self.read(item),), True)

    def _unquoted(self, annotation: Expression) -> Expression:
        """The annotation with its forward references read as types."""
        match annotation:
            case String(text, at):
                tokens = [(token[0], at + token.start()) for token in _TYPE_TOKEN.finditer(text[:_LONGEST_QUOTED_TYPE])]
                return next(iter(_quoted_types(tokens[::-1])), UNKNOWN)
            case Subscript(Name("Literal") | Attribute(_, "Literal")):
                return annotation
            case Subscript(value, index, at):
                return Subscript(value, self._unquoted(index), at)
            case Collection(kind, items):
                return Collection(kind, tuple(map(self._unquoted, items)))
            case Operation("|", operands):
                return Either(tuple(map(self._unquoted, operands)))
            case _:
                return annotation

    _READERS: ClassVar[dict[str, Callable[["ExpressionReader", Node], Expression]]] = {
        "attribute": _attribute,
        "call": _call,
        "subscript": _subscript,
        "generic_type": _subscript,
        "member_type": _attribute,
        "string": _string,
        "concatenated_string": _strings,
        "integer": lambda self, node: Constant("int", self.source(node)[:_LONGEST_NUMBER]),
        "dictionary": _dictionary,
        "binary_operator": _operation,
        "boolean_operator": _operation,
        "union_type": _operation,
        "unary_operator": _unary,
        "comparison_operator": _comparison,
        "not_operator": lambda self, node: self._spill(node, _CONSTANTS["true"]),
        "slice": lambda self, node: self._spill(node, Constant("slice")),
        "conditional_expression": _conditional,
        "named_expression": _named,
        "lambda": _lambda,
        "list_splat": lambda self, node: Operation("*", self.all(node.named_children)),
        "yield": _yield,
        **dict.fromkeys(("list_comprehension", "set_comprehension"), _comprehension),
        **dict.fromkeys(("generator_expression", "dictionary_comprehension"), _comprehension),
    }


def _quoted_types(tokens: list[tuple[str, int]]) -> list[Expression]:
    """The comma-separated types up to a closing bracket. `tokens` is a stack."""
    listed: list[list[Expression]] = [[]]
    while tokens and (token := tokens.pop())[0] != "]":
        text, at = token
        options = listed[-1]
        if text == ",":
            listed.append([])
        elif text == "[":
            inside = _quoted_types(tokens)
            index = inside[0] if len(inside) == 1 else Collection("tuple", tuple(inside))
            options.append(Subscript(options.pop(), index) if options else UNKNOWN)
        else:
            first, *rest = text.split(".")
            value: Expression = _CONSTANTS["none"] if text == "None" else Name(first, at)
            at += len(first) + 1
            for name in rest:
                value, at = Attribute(value, name, at), at + len(name) + 1
            options.append(value)
    return [options[0] if len(options) == 1 else Either(tuple(options)) for options in listed if options]

"""From tree-sitter's statements to scopes."""

from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from typing import ClassVar, Literal

from msgspec.structs import replace
from tree_sitter import Node

from ..expression import pattern
from .blocks import Block
from .expressions import ExpressionReader
from .nodes import (
    UNKNOWN,
    Argument,
    Attribute,
    Call,
    Collection,
    Defined,
    Element,
    Entered,
    Expression,
    Formatted,
    Import,
    Name,
    Operation,
    Typed,
)
from .scopes import STAR, Definition, Parameter, Scope, Suite

# `if hasattr(kiln, "fire")`, `with pytest.raises(AttributeError)`
_ASKS_FOR_NAME = pattern(r"hasattr | getattr | [Rr]aises | suppress | \bdir\(")
_CATCHES_WRONG_CALL = pattern(
    r"\b except \b (?: \s*+ : | [^:]*? (?: Exception | (?: Type | Runtime | Argument ) Error ) \b )"
)
_EXITS = frozenset(("return_statement", "raise_statement", "continue_statement", "break_statement"))
_CONTAINERS = frozenset(("block", "ERROR", "else_clause", "finally_clause"))


class StatementReader(ExpressionReader):
    """`blocks` are by their ends. Such a function is left without its suite."""

    def __init__(self, text: str, blocks: Mapping[int, Block]) -> None:
        super().__init__(text)
        self._blocks = blocks
        self._module = self.body
        self._globals: list[str] = []

    def module(self, root: Node) -> Suite:
        self.statements(root)
        return _in_order(self.body)

    def suite(self, scope: Scope, statements: list[Node]) -> Suite:
        """The body of a class or a function."""
        outer = self.body, self._globals, self.block_end, self.other_arms_end
        self.body, self._globals, self.block_end, self.other_arms_end = Suite(), [], scope.end, 0
        for index, parameter in enumerate(scope.parameters):
            self.define(parameter.name, Argument(scope.at, index), -1, scope.start)
        self._each(statements)
        self._hoist_globals()
        body = _in_order(self.body)
        self.body, self._globals, self.block_end, self.other_arms_end = outer
        return body

    def statements(self, parent: Node | None) -> None:
        if parent:
            self._each(parent.named_children)

    def _each(self, statements: list[Node]) -> None:
        if not statements or not self.descend(statements[0]):
            return
        for node in statements:
            if reader := self._STATEMENTS.get(node.type):
                reader(self, node)
                if node.has_error and node.type.endswith(("_statement", "_definition")):
                    self._half_typed(node)
            else:
                self._expression(self.read(node), node)
        self.ascend()

    def _half_typed(self, statement: Node) -> None:
        """After a bracket that is still open, the parser leaves the rest beside the statement's own parts."""
        for part in statement.named_children:
            if part.type == "ERROR" and statement.type != "expression_statement":
                self.keep(self.read(part))

    def _expression(self, value: Expression, node: Node) -> None:
        self.keep(value)
        self.narrow(value, node.end_byte, self.block_end)
        match value:
            case Call(
                Attribute(Call(Name("globals")), "update"),
                (Attribute(origin, "__dict__") | Call(Name("vars"), (origin,)),),
            ):
                self.define(STAR, origin, -1, node.end_byte)
            case _:
                pass

    @contextmanager
    def _arm(self, node: Node, other_arms_end: int = 0) -> Generator[None]:
        """Definitions made inside are sure only up to the end of `node`."""
        outer = self.block_end, self.other_arms_end
        self.block_end, self.other_arms_end = node.end_byte, other_arms_end
        yield
        self.block_end, self.other_arms_end = outer

    def _bare_string(self, node: Node) -> None:
        """A doc string is no site."""
        if isinstance(value := self.read(node), Formatted):
            self.keep(value)

    def _assignment(self, node: Node) -> None:
        targets, right = [node.named_children[0]], node.child_by_field_name("right")
        while right and right.type == "assignment":
            targets.append(right.named_children[0])
            right = right.child_by_field_name("right")
        value = self.read(right)
        if annotation := self.annotation(node.child_by_field_name("type")):
            value = Typed(annotation, value if right else None)
        if right is None and self._is_imported(self.source(targets[0])):
            self.keep(value)  # a bare annotation leaves the name as it is
            return
        for target in targets:
            self.assign(target, value, node.end_byte)

    def _is_imported(self, name: str) -> bool:
        values = (each.value for each in self.body.definitions.get(name, ()))
        return any(isinstance(value, Attribute) and isinstance(value.value, Import) for value in values)

    def _augmented(self, node: Node) -> None:
        left, right = (self.read(node.child_by_field_name(field)) for field in ("left", "right"))
        if isinstance(left, Name) and left.name == "__all__":
            self.define(left.name, Operation("+", (left, right)), left.at, node.end_byte)
        else:
            signs = tuple(map(self.sign, node.children_by_field_name("operator")))
            self.keep(Operation("+=", (left, right), signs))

    def _type_alias(self, node: Node) -> None:
        name = self.read(node.child_by_field_name("left"))
        value = self.annotation(node.child_by_field_name("right"))
        if isinstance(name, Name) and value:
            self.define(name.name, value, name.at, node.end_byte)

    def _assert(self, node: Node) -> None:
        for value in self.all(node.named_children):
            self._expression(value, node)
        self._guard(node, node)

    def _module_path(self, node: Node, package: Import | int = 0) -> Import:
        for part in node.named_children:
            if part.type == "import_prefix":
                package = self.source(part).count(".")
            elif part.type == "dotted_name":
                package = self._module_path(part, package)
            else:
                package = Import(package, self.source(part), part.start_byte)
        return package if isinstance(package, Import) else Import(package, "", -1)

    def _import(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            if alias := item.child_by_field_name("alias"):
                self.define(
                    self.source(alias), self._module_path(item.named_children[0]), alias.start_byte, item.end_byte
                )
                continue
            top = module = self._module_path(item)
            self.keep(module)
            while isinstance(top.package, Import):
                top = top.package
            self.define(top.name, top, -1, item.end_byte)

    def _import_from(self, node: Node) -> None:
        module = self._module_path(node.named_children[0])
        if node.named_children[-1].type == "wildcard_import":
            self.define(STAR, module, -1, node.end_byte)
        for item in node.children_by_field_name("name"):
            alias = item.child_by_field_name("alias")
            name = item.named_children[0] if alias else item
            value = Attribute(module, self.source(name), name.start_byte)
            self.define(self.source(alias or name), value, alias.start_byte if alias else -1, item.end_byte)

    def _guard(self, test: Node, guarded: Node) -> None:
        if _ASKS_FOR_NAME.search(self.text, test.start_byte, test.end_byte):
            self.body.guarded.append((guarded.start_byte, guarded.end_byte))

    def _if(self, node: Node) -> None:
        for arm in (node, *node.children_by_field_name("alternative")):
            condition = arm.child_by_field_name("condition")
            block = arm.child_by_field_name("consequence") or arm.child_by_field_name("body")
            if condition and block:
                self._condition(condition, block, node)
            with self._arm(block or arm, node.end_byte):
                self.statements(block)

    def _condition(self, condition: Node, block: Node, statement: Node) -> None:
        negated = condition.child_by_field_name("argument") if condition.type == "not_operator" else None
        test = self.read(negated or condition)
        self.keep(test)
        exits = block.named_child_count and block.named_children[-1].type in _EXITS
        if negated:
            self.narrow(test, block.end_byte, self.block_end if exits else statement.end_byte)
        else:
            self.narrow(test, condition.end_byte, block.end_byte)
        self._guard(condition, (exits and statement.parent) or statement)

    def _for(self, node: Node) -> None:
        target, iterable, block = (node.child_by_field_name(field) for field in ("left", "right", "body"))
        value = self.read(iterable)
        self.note_construct(node, "for", value)
        with self._arm(block or node):
            if target and iterable:
                self.assign(target, Element(value), iterable.end_byte)
            self.statements(block)
        with self._arm(node):
            self.statements(node.child_by_field_name("alternative"))
        match value:
            case Call(Name("dir"), (origin,)) if "globals()[" in self.source(node):
                self.define(STAR, origin, -1, node.end_byte)
            case _:
                pass

    def _try(self, node: Node) -> None:
        for arm in node.named_children:
            if arm.type == "block":
                self.body.guarded.append((arm.start_byte, arm.end_byte))
                if not _CATCHES_WRONG_CALL.search(self.text, arm.end_byte, node.end_byte):
                    self.body.catching_others.append((arm.start_byte, arm.end_byte))
            if not arm.type.startswith("except"):
                self.statements(arm)
                continue
            with self._arm(arm, node.end_byte):
                for part in arm.named_children:
                    if part.type == "block":
                        self.statements(part)
                    else:
                        self._aliased(part, Typed)

    def _with(self, node: Node) -> None:
        for clause in node.named_children:
            if clause.type == "with_clause":
                self._guard(clause, node)
                for item in clause.named_children:
                    self.note_construct(node, "with", self._aliased(item.child_by_field_name("value"), Entered))
        self.statements(node.child_by_field_name("body"))

    def _aliased(self, node: Node | None, gives: Callable[[Expression], Expression]) -> Expression:
        """`value as target`. Returns the value."""
        if node and node.type == "parenthesized_expression" and node.named_children:
            node = node.named_children[0]
        if node and node.type == "as_pattern":
            value = self.read(node.named_children[0])
            self.assign(node.named_children[-1], gives(value), node.end_byte)
        else:
            self.keep(value := self.read(node))
        return value

    def _delete(self, node: Node) -> None:
        for value in self.all(node.named_children):
            self.keep(value)
            for target in value.items if isinstance(value, Collection) else (value,):
                self.note_construct(node, "del", target)

    def _match(self, node: Node) -> None:
        subject, block = self.read(node.child_by_field_name("subject")), node.child_by_field_name("body")
        self.keep(subject)
        for clause in _children(block):
            with self._arm(clause, node.end_byte):
                for part in clause.named_children:
                    if part.type == "case_pattern":
                        self._case_pattern(part, subject)
                    else:
                        self.statements(part)

    def _case_pattern(self, node: Node, subject: Expression) -> None:
        if not self.descend(node):
            return
        parts = node.named_children
        if node.type == "identifier" or (node.type == "dotted_name" and len(parts) == 1):
            self.define(self.source(node), subject, node.start_byte, node.end_byte)
        elif node.type == "dotted_name":
            self.keep(self._dotted(node))
        else:
            if node.type == "class_pattern" and parts:
                test = Call(Name("isinstance", -1), (subject, self._dotted(parts[0])))
                self.keep(test.arguments[1])
                self.narrow(test, node.end_byte, self.block_end)
                self._keep_keywords(parts[1:], Typed(test.arguments[1]))
            is_headed = node.type in ("class_pattern", "keyword_pattern")  # `Pot(…)`, `glaze=…`
            for part in parts[1:] if is_headed else parts:
                self._case_pattern(part, subject if node.type in ("case_pattern", "as_pattern") else UNKNOWN)
        self.ascend()

    def _keep_keywords(self, arguments: list[Node], instance: Expression) -> None:
        """`Pot(glaze=…)` reads an attribute."""
        for inner in (child for argument in arguments for child in argument.named_children):
            if inner.type == "keyword_pattern":
                name = inner.named_children[0]
                self.keep(Attribute(instance, self.source(name), name.start_byte))

    def _dotted(self, node: Node) -> Expression:
        first, *rest = node.named_children[:20] or [node]
        value = self.read(first)
        for name in rest:
            value = Attribute(value, self.source(name), name.start_byte)
        return value

    def _decorated(self, node: Node) -> None:
        decorators = self.all([part for d in node.named_children if d.type == "decorator" for part in d.named_children])
        definition = node.child_by_field_name("definition")
        if definition and definition.type == "class_definition":
            self._class_definition(definition, decorators)
        elif definition:
            self._function(definition, decorators)

    def _class_definition(self, node: Node, decorators: tuple[Expression, ...] = ()) -> None:
        scope = self._scope("class", node, decorators)
        if listed := node.child_by_field_name("superclasses"):
            header = self.applied(UNKNOWN, listed)
            scope.bases = header.arguments
            for _, value in header.keywords:
                self.keep(value)
        scope.suite = self.suite(scope, _children(node.child_by_field_name("body")))
        self.add(scope)

    def _function(self, node: Node, decorators: tuple[Expression, ...] = ()) -> None:
        scope = self._scope("function", node, decorators)
        scope.parameters = self._parameters(_children(node.child_by_field_name("parameters")))
        scope.annotation = self.annotation(node.child_by_field_name("return_type"))
        block = self._blocks.get(scope.end)
        if block and block.at < scope.at:
            scope.start = block.start
        else:
            scope.suite = self.suite(scope, _children(node.child_by_field_name("body")))
        self.add(scope)

    def _parameters(self, items: list[Node]) -> tuple[Parameter, ...]:
        parameters: list[Parameter] = []
        is_after_star = False
        for item in items:
            kind = item.type
            if kind == "positional_separator":
                parameters = [replace(each, only_by="position") for each in parameters]
            elif kind == "keyword_separator":
                is_after_star = True
            elif kind not in ("comment", "line_continuation"):
                parameter = self.parameter(item)
                parameters.append(replace(parameter, only_by="keyword") if is_after_star else parameter)
                is_after_star = is_after_star or parameter.stars > 0
        return tuple(parameters)

    def parameter(self, node: Node) -> Parameter:
        if node.type.endswith(("identifier", "pattern")):  # `clay`, `*clays`
            name = self.source(node)
            return Parameter(name.lstrip("* "), name.count("*"))
        name = self.source(next(iter(node.named_children), node))
        default = node.child_by_field_name("value")
        annotation = self.annotation(node.child_by_field_name("type"))
        return Parameter(name.lstrip("* "), name.count("*"), annotation, default and self.read(default))

    def _scope(self, kind: Literal["class", "function"], node: Node, decorators: tuple[Expression, ...]) -> Scope:
        name, block = node.child_by_field_name("name") or node, node.child_by_field_name("body") or node
        start = max(block.start_byte, name.end_byte + 1)
        return Scope(kind, self.source(name), name.start_byte, start, node.end_byte, decorators)

    def add(self, scope: Scope) -> None:
        self.body.children.append(scope)
        self.define(scope.name, Defined(scope.at), scope.at, scope.end)

    def _hoist_globals(self) -> None:
        """What a function assigns under `global` may be the module's value, from the module's end on."""
        for name in self._globals:
            for definition in self.body.definitions.get(name, ()):
                hoisted = Definition(definition.value, -1, len(self.text), 0)
                self._module.definitions.setdefault(name, []).append(hoisted)

    _STATEMENTS: ClassVar[dict[str, Callable[["StatementReader", Node], object]]] = {
        "expression_statement": statements,
        "string": _bare_string,
        "assignment": _assignment,
        "augmented_assignment": _augmented,
        "return_statement": lambda self, node: self.body.returns.extend(self.all(node.named_children)),
        "delete_statement": _delete,
        "assert_statement": _assert,
        "import_statement": _import,
        "import_from_statement": _import_from,
        "global_statement": lambda self, node: self._globals.extend(map(self.source, node.named_children)),
        "if_statement": _if,
        "while_statement": _if,
        "for_statement": _for,
        "try_statement": _try,
        "with_statement": _with,
        "match_statement": _match,
        "type_alias_statement": _type_alias,
        "function_definition": _function,
        "class_definition": _class_definition,
        "decorated_definition": _decorated,
        **dict.fromkeys(("comment", "pass_statement", "nonlocal_statement"), lambda self, node: None),
        **dict.fromkeys(_CONTAINERS, statements),
    }


def _children(node: Node | None) -> list[Node]:
    return node.named_children if node else []


def _in_order(suite: Suite) -> Suite:
    for history in suite.definitions.values():
        if len(history) > 1:
            history.sort(key=lambda definition: definition.start)
    return suite

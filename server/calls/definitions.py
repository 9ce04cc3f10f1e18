"""The definitions of Python and Cython as nodes: which one holds an offset, and what kind of thing it is."""

import os

from ...patterns.expression import pattern
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...providers import TRAITS
from ..python.resolver.resolver import Resolver
from ..python.resolver.values import External
from .nodes import WHOLE_FILE, Definition

_FILE_OF_TESTS = pattern(r"test_ .* \.py | .* _test \.py | tests? \.py")  # which pytest collects


def enclosing(resolver: Resolver, path: str, offset: int) -> Definition:
    """A function inside another is part of that. A decorator or a base belongs to what it is written for."""
    scope = resolver.sources.outer_scope(path, offset)
    if scope.kind == "function":
        return Definition(path, scope.at)
    before = scope.child_before(offset)
    if before and offset < before.start:
        return Definition(path, before.at)
    if decorated := decorated_at(scope, offset):
        return Definition(path, decorated.at)
    return Definition(path, scope.at if scope.kind == "class" else WHOLE_FILE)


def decorated_at(scope: Scope, offset: int) -> Scope | None:
    """The function or class in this scope among whose decorators the offset lies."""
    following = next((child for child in scope.body.children if child.at > offset), None)
    return following if following and _first_offset(following.decorators) <= offset else None


def scopes_of(resolver: Resolver, definition: Definition) -> list[Scope]:
    """From the module's down to its own."""
    if definition.at == WHOLE_FILE:
        return [resolver.sources.module(definition.path)]
    return resolver.sources.chain_to(definition.path, definition.at)


def name_of(resolver: Resolver, definition: Definition) -> str:
    """`Shelf.size`, or a file's name."""
    return ".".join(scope.name for scope in scopes_of(resolver, definition)[1:]) or os.path.basename(definition.path)


def is_kernel(resolver: Resolver, definition: Definition) -> bool:
    for decorator in scopes_of(resolver, definition)[-1].decorators:
        named = decorator.function if isinstance(decorator, nodes.Call) else decorator
        if nodes.dotted(named) in TRAITS.kernel_decorators:
            return True
        if any(name.endswith(f".{nodes.last_name(named)}") for name in TRAITS.kernel_decorators):
            origins = (each.name for each in resolver.evaluate(definition.path, named) if isinstance(each, External))
            if any(origin in TRAITS.kernel_decorators for origin in origins):
                return True
    return False


def is_a_test(resolver: Resolver, definition: Definition) -> bool:
    """A test function; or a class or a file of tests, whose own code runs for each of them."""
    if not resolver.store.listing.is_test(definition.path):
        return False
    _, *scopes = scopes_of(resolver, definition)
    if not scopes:
        return is_file_of_tests(definition.path)
    outermost, own = scopes[0], scopes[-1]
    if outermost.kind == "class" and not _is_class_of_tests(outermost, definition.path):
        return False
    return own.kind == "class" or own.name.startswith("test")


def is_file_of_tests(path: str) -> bool:
    return _FILE_OF_TESTS.fullmatch(os.path.basename(path)) is not None


def _is_class_of_tests(class_: Scope, path: str) -> bool:
    """A mixin's tests run only in the classes that derive from it."""
    has_tests = any(child.name.startswith("test") for child in class_.body.children)
    only_inherits = bool(class_.bases) and not class_.body.children
    if class_.name.startswith("Test"):
        return has_tests or only_inherits
    joins_a_mixin = only_inherits and "TestCase" in map(nodes.last_name, class_.bases[1:])
    return (has_tests or joins_a_mixin) and bool(class_.bases) and is_file_of_tests(path)


def _first_offset(decorators: tuple[nodes.Expression, ...]) -> float:
    return min((node.at for node in nodes.walk(decorators) if isinstance(node, nodes.Name)), default=float("inf"))

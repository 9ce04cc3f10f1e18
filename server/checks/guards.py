"""Code that is prepared to fail, and is not checked."""

from ...patterns.expression import pattern
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ..python.resolver.resolver import Resolver

_EXPECTS_FAILURE = pattern(r"[Rr]aises | xfail | expectedFailure")


def is_guarded(resolver: Resolver, path: str, at: int) -> bool:
    """`try: core.cool()` with `except AttributeError:`, and what stands under `hasattr` or `raises`."""
    return any(start <= at <= end for scope in resolver.chain(path, at) for start, end in scope.body.guarded)


def may_be_wrong(resolver: Resolver, path: str, at: int) -> bool:
    """Whether a call that is refused here would be caught, as under `except TypeError` but not `except OSError`."""
    bodies = (scope.body for scope in resolver.chain(path, at))
    spans = (span for body in bodies for span in body.guarded if span not in body.catching_others)
    return any(start <= at <= end for start, end in spans) or is_expected_to_raise(resolver, path, at)


def is_expected_to_raise(resolver: Resolver, path: str, at: int) -> bool:
    """`assertRaises(TypeError, lambda: core.fire())`, and a test's own function or class that it expects to fail."""
    chain = resolver.chain(path, at)
    for number, scope in enumerate(chain):
        inner = {each.name for each in chain[number + 1 :]}
        if any(map(_EXPECTS_FAILURE.search, scope.decorator_names)):
            return True
        if any(node.at == at or node.name in inner for node in _handed_to_expectations(scope)):
            return True
        uses = (site for site in scope.body.sites.values() if isinstance(site, nodes.Name) and site.name in inner)
        if scope.kind == "function" and any(is_guarded(resolver, path, use.at) for use in uses):
            return True
    return False


def _handed_to_expectations(scope: Scope) -> list[nodes.Name | nodes.Attribute]:
    calls = (call for call in scope.body.calls.values() if _EXPECTS_FAILURE.search(nodes.last_name(call.function)))
    given = nodes.walk(argument for call in calls for argument in nodes.parts(call)[1:])
    return [node for node in given if isinstance(node, nodes.Name | nodes.Attribute)]

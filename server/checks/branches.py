"""A name that is native on one branch of a conditional import, and something else on the others.

if ON_OTHER_DEVICE:
    import kiln_fallback as backend
else:
    import kiln_native as backend
"""

from ...patterns.expression import pattern
from ...patterns.python import nodes
from ..python.resolver import sites
from ..python.resolver.resolver import Resolver
from ..python.resolver.values import Native

_CHOOSES = pattern(r"\b (?: if | elif | else | except | case | and | or ) \b")
_CONDITION = pattern(r"(?m) ^ [ \t]*+ (?: if | elif | assert ) \b (?P<test> [^\n]*+ )")
_NAME = pattern(r"(?<! [\w.] ) \w++")


def on_native_branch(resolver: Resolver, path: str, callee: nodes.Name | nodes.Attribute) -> list[Native]:
    """Nothing unless the call is made on every branch."""
    imported = callee.value if isinstance(callee, nodes.Attribute) else callee
    if not isinstance(imported, nodes.Name):
        return []
    definitions = resolver.definitions(path, imported.name, imported.at).definitions
    if len(definitions) < 2 or not all(_is_import(each.value) for each in definitions):
        return []
    resolver.inference.guessed = False
    values = sites.values_at(resolver, path, callee.at, callee.name)
    found = [value for value in values if isinstance(value, Native) and value.named]
    if not found or resolver.inference.guessed or _may_be_chosen(resolver, path, callee):
        return []
    return [] if _may_be_kept_away(resolver, path, callee, max(each.start for each in definitions)) else found


def _is_import(value: nodes.Expression) -> bool:
    return isinstance(value.value if isinstance(value, nodes.Attribute) else value, nodes.Import)


def _may_be_chosen(resolver: Resolver, path: str, callee: nodes.Name | nodes.Attribute) -> bool:
    """It stands under a condition, or its function has another call of the name, which may be the native one's."""
    scope, text = resolver.chain(path, callee.at)[-1], resolver.sources.text(path)
    alike = (call for call in scope.body.calls.values() if nodes.dotted(call.function) == nodes.dotted(callee))
    if scope.kind == "function" and len(list(alike)) > 1:
        return True
    if callee in nodes.walk(each for each in scope.body.nodes if isinstance(each, nodes.Either)):
        return True
    start, end = text.rfind("\n", 0, scope.start) + 1, text.find("\n", callee.at)
    *above, own = text[start : end if end >= 0 else None].split("\n")
    heads, indent = [own], _indent(own)
    for line in filter(str.strip, reversed(above)):
        if _indent(line) < indent and not line.lstrip().startswith((")", "#")):
            heads.append(line)
            indent = _indent(line)
    return any(map(_CHOOSES.search, heads))


def _may_be_kept_away(resolver: Resolver, path: str, callee: nodes.Name | nodes.Attribute, imported_at: int) -> bool:
    """An earlier `if` or `assert` asks about a name of the module, as in `if not ON_OTHER_DEVICE: return`."""
    chain = resolver.chain(path, callee.at)
    start = max(chain[-1].start, imported_at) if imported_at < callee.at else chain[-1].start
    conditions = _CONDITION.finditer(resolver.sources.text(path), start, callee.at)
    return any(name in chain[0].body.definitions for each in conditions for name in _NAME.findall(each["test"]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

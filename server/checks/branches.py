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
_CONDITION = pattern(r"""(?m) ^ [ \t]*+ (?: if | elif | assert ) \b
    (?P<test> (?: [^\n\#()]++ | (?P<brackets> \( (?: [^()]++ | (?&brackets) )*+ \) ) )*+ )
""")
_CHOICE = pattern(r"(?mr) ^ [ \t]*+ (?: if | try ) \b")  # the last before an offset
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
    return [] if _follows_guard_clause(resolver, path, callee, [each.start for each in definitions]) else found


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


def _follows_guard_clause(
    resolver: Resolver, path: str, callee: nodes.Name | nodes.Attribute, imports_at: list[int]
) -> bool:
    """An earlier `if` or `assert` may ask which branch was taken, as `if not ON_OTHER_DEVICE: return` does.

    It names something of the module's. An imported module counts only if the conditional import names it too.
    """
    module, scope = resolver.sources.module(path), resolver.chain(path, callee.at)[-1]
    text = resolver.sources.text(path)
    choice = _CHOICE.search(text, 0, min(imports_at))
    in_choice = _NAME.findall(text, choice.start() if choice else 0, max(imports_at))

    def may_tell(name: str) -> bool:
        values = (each.value for each in module.body.definitions.get(name, ()))
        return any(name in in_choice or not isinstance(value, nodes.Import) for value in values)

    start = max(scope.start, *(at for at in (0, *imports_at) if at < callee.at))
    tests = (each["test"] for each in _CONDITION.finditer(text, start, callee.at))
    return any(may_tell(name) for test in tests for name in _NAME.findall(test))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

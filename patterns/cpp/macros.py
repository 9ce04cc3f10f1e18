"""Reading `#define`s, and choosing the few that are worth expanding."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ..expression import WORD, pattern
from ..record import Record
from .mask import Directive

_DEFINE = pattern(r"\s*+ (?P<name> \w++ ) (?: \( (?P<parameters> [^()]*+ ) \) )? (?P<body> .* )")
_CALLED = pattern(r"(\w++) \s*+ \(")
_ROW = pattern(r"\{ \s*+ (?: \( [\w\s*]++ \) \s*+ )? \#")
_PLAIN = pattern(r"""[\w\s\#,()"./:]*+""")


class Macro(Record, frozen=True):
    """The last of `parameters` ends in `...` in a variadic macro. None stands for an object-like macro."""

    name: str
    parameters: tuple[str, ...] | None
    body: str

    @property
    def applies_parameter(self) -> bool:
        """`#define FOR_EACH_COLOUR(X) X(red) X(green)`"""
        return bool(self.parameters) and not set(_CALLED.findall(self.body)).isdisjoint(self.parameters)

    @property
    def writes_row(self) -> bool:
        """`#define METHOD(name) {#name, shelf_##name, flags}`"""
        return _ROW.match(self.body) is not None

    @property
    def spells_name(self) -> bool:
        """`#define JOIN(a, b) a##b`, `#define PREFIX "kiln."`: what a binding macro builds its names with."""
        return 0 < len(self.body) < 100 and _PLAIN.fullmatch(self.body) is not None


def read_macro(directive: Directive) -> Macro | None:
    found = _DEFINE.match(directive.text)
    if not found or directive.name != "define":
        return None
    listed = found["parameters"]
    parameters = None if listed is None else tuple("".join(listed.split()).split(",")) if listed.strip() else ()
    return Macro(found["name"], parameters, " ".join(found["body"].split()))


def leading_to(macros: Iterable[Macro], wanted: Callable[[Macro], bool], known: Iterable[str] = ()) -> set[Macro]:
    """The macros that are `wanted`, or that use such a macro or a `known` name, however indirectly."""
    users: dict[str, list[Macro]] = defaultdict(list)
    found: set[Macro] = set()
    for macro in macros:
        if wanted(macro):
            found.add(macro)
        else:
            for word in WORD.findall(macro.body):
                users[word].append(macro)
    pending = [*known, *(macro.name for macro in found)]
    while pending:
        for macro in users.pop(pending.pop(), ()):
            found.add(macro)
            pending.append(macro.name)
    return found

"""The outline that is kept of a file: with the type of each class's members, and the calls in each body."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ..expression import pattern
from ..outline import Class, Outline
from ..text import Span
from ..types import TypeNames
from . import calls, layouts, registries
from .outline import without_specifiers
from .source import NativeSource

_INTEGERS = [
    *"int long short signed unsigned size_t ssize_t ptrdiff_t intptr_t uintptr_t".split(),
    *(f"{sign}int{width}_t" for sign in ("", "u") for width in (8, 16, 32, 64)),
]
STANDARD_TYPES = TypeNames(
    pointers=("shared_ptr", "unique_ptr", "reference_wrapper"),
    optionals=("optional",),
    variants=("variant",),
    sequences=("vector", "array", "list", "deque", "span", "valarray"),
    sets=("set", "unordered_set"),
    mappings=("map", "unordered_map"),
    tuples=("pair", "tuple"),
    dereferences=("get", "value", "lock", "clone"),
    elements=("at", "front", "back"),
    in_python=(
        *((name, "str") for name in ("string", "string_view", "char", "wstring", "u16string", "u32string")),
        *((name, "int") for name in _INTEGERS),
        *(("double", "float"), ("float", "float"), ("bool", "bool"), ("void", "None")),
        *(("long double", "float"), ("std::complex", "complex"), ("monostate", "None"), ("nullptr_t", "None")),
        *(("std::function", "Callable[..., Any]"), ("std::filesystem::path", "pathlib.Path")),
    ),
    as_parameters=(("std::filesystem::path", "StrOrBytesPath"),),
)

# The `size` of `int size() const`, the `glaze` of `Glaze glaze;`, or a bracket to leap over.
_MEMBER = pattern(r"(?P<name> operator\[\] | [^\W\d]\w*+ ) (?= \s*+ (?: [(;=,\[{] | :(?!:) ) ) | \w++ | [({\[]")
# Backwards from a member's name, to the end of the declaration before it.
_DECLARATION = pattern(r"(?r) (?<= [;{}] | (?<!:):(?!:) ) (?P<type> (?: [^;{}:=]++ | :: )*+ )")
_EARLIER_NAMES = pattern(r"(?: \w++ \s*+ , [\s*&]*+ )++ \Z")  # the `x, y,` of `float x, y, z;`
_TEMPLATE_HEAD = pattern(r"template \s*+ (?P<list> < (?: [^<>]++ | (?&list) )*+ > )")
_OVERRIDES = pattern(r"\) [\w\s&]*? \b (?: override | final ) \b")
# Derived::heat(   static_cast<Derived*>(this)->heat(   derived().heat(
_CALL_ON_TYPE = pattern(r"""
    \b (?: static_cast \s*+ < \s*+ (?: const \s++ )? (?P<type> \w++ ) [\s\w*&]*+ > \s*+ \( \*? this \) (?: -> | \. )
         | (?P<type> [A-Z]\w*+ ) ::
         | derived \(\) \. )
    (?: template \s++ )? (?P<name> \w++ ) (?= \s*+ (?: < [^<>;]*+ > )? \( )
""")
_LONGEST_DECLARATION = 500  # characters before the member's name


def outline(source: NativeSource, bound: Collection[Span]) -> Outline:
    """`bound` has the span of the `[` of each lambda that a binding is given."""
    found, lambdas = source.outline, list(calls.lambdas_at(source, bound))
    classes = [
        replace(class_, members=_members(source, class_), virtuals=_virtuals(source, class_))
        for class_ in found.classes
    ]
    made = calls.of_functions(source, [*found.functions, *found.forwarders], lambdas, classes)
    macros = dict(calls.of_macros(source))
    made |= {macro.opening: sites for macro, sites in macros.items()}
    forwarders = [*(table for table in found.forwarders if made[table.opening]), *macros]
    with_arguments = [macro.name for macro, _ in source.macros() if macro.parameters]
    return Outline(
        functions=found.functions,
        classes=classes,
        aliases=found.aliases,
        structs=layouts.names_of_structs(source.brackets),
        forwarders=forwarders,
        lambdas=lambdas,
        includes=source.includes(),
        calls={opening: sites for opening, sites in made.items() if sites},
        macros=with_arguments,
        registries=registries.declared_in(source),
    )


def _virtuals(source: NativeSource, class_: Class) -> tuple[str, ...]:
    names: list[str] = []
    body = source[class_.body]
    if "virtual" in body or "override" in body or "final" in body:
        names += (name for name, at in _member_names(source, class_.body) if _is_virtual(source, at, at + len(name)))
    if class_.template:
        calls_on = (found for found in _CALL_ON_TYPE.finditer(body) if found["type"] in (*class_.template, None))
        names += (found["name"] for found in calls_on)
    return tuple(dict.fromkeys(names))


def _is_virtual(source: NativeSource, start: int, end: int) -> bool:
    closing = source.brackets.closing.get(source.brackets.skip_space(end))
    if closing is None or source.code[start - 1] == "~":
        return False
    before = _DECLARATION.match(source.code, max(0, start - _LONGEST_DECLARATION), start)
    return bool(before and "virtual" in before["type"]) or _OVERRIDES.match(source.code, closing) is not None


def _members(source: NativeSource, class_: Class) -> dict[str, str]:
    members: dict[str, str] = {}
    for name, at in _member_names(source, class_.body):
        if name not in members and (type_ := _declared_type(source.code, class_.body[0], at)):
            members[name] = source.type_at(type_, at)
    return members


def _member_names(source: NativeSource, body: Span) -> Iterator[tuple[str, int]]:
    at, end = body[0] + 1, body[1]
    while at < end and (found := _MEMBER.search(source.code, at, end)):
        at = source.brackets.closing.get(found.start(), found.end() - 1) + 1
        if found["name"]:
            yield found["name"], found.start()


def _declared_type(code: str, class_start: int, at: int) -> str:
    declaration = _DECLARATION.match(code, max(class_start, at - _LONGEST_DECLARATION), at)
    if declaration is None:
        return ""
    text = declaration["type"]
    text = _TEMPLATE_HEAD.sub("", text) if "template" in text else text
    text = without_specifiers(_EARLIER_NAMES.sub("", text) if "," in text else text)
    return "" if text.startswith(("using", "typedef", ",")) or "(" in text else text

"""The containers of functions that are filled at run time.

using Oven = std::function<void(Params&)>;
extern std::unordered_map<int, Oven> OVENS;
"""

from ..expression import WORD, pattern
from .source import NativeSource

_CONTAINER = pattern(r"(?: map | Map | vector ) \s*+ (?=<)")
_CALLABLE = pattern(r"function \s*+ < | \( \s*+ \* | (?: Fn | Func | Launcher | _fn | _func ) (?: _t | Ptr )? \b")
_POINTER_TYPE = pattern(r"typedef \s [^;(){}]{1,200}+ \( \s*+ \* \s*+ (\w++) \s*+ \)")  # typedef void (*Oven)(
# What follows the type of a variable, or of a function that gives one: `OVENS, FANS;` or `& ovens()`
_AFTER_TYPE = pattern(r"[\s&]*+ \b (?P<names> \w++ (?: \s*+ , \s*+ \w++ )*+ ) \s*+ (?: [;={] | \( \s*+ \) )")


def declared_in(source: NativeSource) -> list[str]:
    """The names of those variables, fields and getters. A function's own variables are left out."""
    code, aliases, template_end = source.code, source.outline.aliases, source.brackets.template_end
    containers = [(found.end(), end) for found in _CONTAINER.finditer(code) if (end := template_end(found.end()))]
    if not containers:
        return []
    callables = {alias.name for alias in aliases if _CALLABLE.search(alias.type)} | set(_POINTER_TYPE.findall(code))

    def holds_functions(type_: str) -> bool:
        return _CALLABLE.search(type_) is not None or not callables.isdisjoint(WORD.findall(type_))

    ends = [end for start, end in containers if holds_functions(code[start:end])]
    named = {alias.name for alias in aliases if _CONTAINER.search(alias.type) and holds_functions(alias.type)}
    ends += (word.end() for word in WORD.finditer(code) if word[0] in named) if named else ()
    declarations = (_AFTER_TYPE.match(code, end) for end in ends if source.function_at(end) is None)
    return sorted({name for found in declarations if found for name in WORD.findall(found["names"])})

"""The declared type of a class's field or method."""

from ..expression import occurrences, pattern
from ..outline import Class
from .outline import without_specifiers
from .source import NativeSource

_DECLARATION = pattern(r"(?r) (?<= [;{}] | (?<!:):(?!:) ) (?P<type> (?: [^;{}:=]++ | :: )*+ )")
_EARLIER_NAMES = pattern(r"(?: \w++ \s*+ , [\s*&]*+ )++ \Z")
_TEMPLATE_HEAD = pattern(r"template \s*+ (?P<list> < (?: [^<>]++ | (?&list) )*+ > )")


def member_type(source: NativeSource, class_: Class, name: str) -> str:
    for at in occurrences(source.code, name, *class_.body):
        declaration = _DECLARATION.match(source.code, max(class_.body[0], at - 500), at)
        if declaration and source.brackets.enclosing(at) == class_.body[0]:
            text = without_specifiers(_EARLIER_NAMES.sub("", _TEMPLATE_HEAD.sub("", declaration["type"])))
            if text and not text.startswith(("using", "typedef")) and "(" not in text:
                return source.type_at(text, at)
    return ""

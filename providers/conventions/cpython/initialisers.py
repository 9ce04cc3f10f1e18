"""The braces that fill the C API's structs: which value goes to which field, and where a table's rows are."""

from collections.abc import Iterator

from ....patterns.cpp.source import NativeSource
from ....patterns.expression import pattern
from ....patterns.text import Span

_DESIGNATOR = pattern(r"\. \s*+ (?P<field> \w++ ) \s*+ = \s*+")  # .tp_name =
_CONDITIONAL = pattern(r"\n [ \t]*+ \# [ \t]*+ (if | el | endif)")  # #ifdef, #else, #endif
# PyVarObject_HEAD_INIT(NULL, 0), which has no comma after it
_OBJECT_HEAD = pattern(r"\s*+ (?: \.ob_base \s*+ = \s*+ )? Py(?P<has_size>Var)?Object_HEAD_INIT \s*+ (?=\()")

# The fields of a type that we read, by their place after its head.
_TYPE_FIELDS = {
    0: "tp_name",
    1: "tp_basicsize",
    19: "tp_doc",
    26: "tp_methods",
    27: "tp_members",
    28: "tp_getset",
    29: "tp_base",
}
_FIELDS = {
    "PyMethodDef": ("ml_name", "ml_meth", "ml_flags", "ml_doc"),
    "PyGetSetDef": ("name", "get", "set", "doc"),
    "PyMemberDef": ("name", "type", "offset", "flags", "doc"),
    "PyModuleDef": ("m_base", "m_name", "m_doc", "m_size", "m_methods", "m_slots"),
    "PyType_Spec": ("tp_name", "tp_basicsize", "itemsize", "flags", "slots"),
    "PyTypeObject": tuple(_TYPE_FIELDS.get(index, "") for index in range(max(_TYPE_FIELDS) + 1)),
}

Fields = dict[str, Span]


def fields_of(source: NativeSource, struct: str, brace: int) -> Fields:
    """The value of each field, whether it is given by place or by name."""
    brackets, names = source.brackets, _FIELDS[struct]
    previous, index = brace + 1, 0
    if head := _OBJECT_HEAD.match(source.code, previous):
        previous = brackets.closing[head.end()] + 1
        index = 0 if head["has_size"] else -1  # without a size in the head, the size comes next
    fields: Fields = {}
    open_conditionals: list[int] = []
    for start, end in brackets.split(previous, brackets.closing[brace]):
        index = _index_after(_CONDITIONAL.findall(source.text, previous, start), index, open_conditionals)
        previous = start
        if designator := _DESIGNATOR.match(source.code, start):
            field = designator["field"]
            fields[field] = designator.end(), end
            index = names.index(field) if field in names else len(names)
        elif 0 <= index < len(names):
            fields[names[index]] = start, end
        index += 1
    return fields


def rows_of(source: NativeSource, table: int) -> Iterator[int]:
    """The opening brace of each row, with or without commas and foreign text between the rows."""
    code, brackets = source.code, source.brackets
    at = table + 1
    while (brace := code.find("{", at, brackets.closing[table])) >= 0:
        holds_rows = code.startswith("{", brackets.skip_space(brace + 1))  # std::array has double braces
        if holds_rows:
            at = brace + 1
        else:
            yield brace
            at = brackets.closing[brace]


def _index_after(directives: list[str], index: int, open_conditionals: list[int]) -> int:
    """Each arm of an `#if` fills the same fields, so `#else` goes back to the index that its `#if` had."""
    for directive in directives:
        if directive == "if":
            open_conditionals.append(index)
        elif open_conditionals and directive == "el":
            index = open_conditionals[-1]
        elif open_conditionals:
            open_conditionals.pop()
    return index

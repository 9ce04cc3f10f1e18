"""The braces that fill the C API's structs: which value goes to which field, and where a table's rows are."""

from collections.abc import Iterator

from ....patterns.cpp.source import NativeSource
from ....patterns.expression import pattern
from ....patterns.text import Span

_DESIGNATOR = pattern(r"\. \s*+ (?P<field> \w++ ) \s*+ = \s*+")  # .tp_name =
_CONDITIONAL = pattern(r"\n [ \t]*+ \# [ \t]*+ (if | el | endif)")  # #ifdef, #else, #endif
# PyVarObject_HEAD_INIT(NULL, 0), which has no comma after it
_OBJECT_HEAD = pattern(r"\s*+ (?: \.ob_base \s*+ = \s*+ )? Py(?P<has_size>Var)?Object_HEAD_INIT \s*+ (?=\()")

_NAMED_IN_COMMENT = pattern(r"[ \t]*+ ,? [ \t]*+ /[*/] [\s*]*+ (?P<field> \w++ )")  # `, /* tp_init */`

# The fields of each struct in their order, a type's after its head.
_FIELDS = {
    struct: tuple(fields.split())
    for struct, fields in {
        "PyMethodDef": "ml_name ml_meth ml_flags ml_doc",
        "PyGetSetDef": "name get set doc",
        "PyMemberDef": "name type offset flags doc",
        "PyStructSequence_Field": "name doc",
        "PyStructSequence_Desc": "name doc fields",
        "PyModuleDef": "m_base m_name m_doc m_size m_methods m_slots",
        "PyType_Spec": "name basicsize itemsize flags slots",
        "PyTypeObject": """
            tp_name tp_basicsize tp_itemsize tp_dealloc tp_vectorcall_offset tp_getattr tp_setattr tp_as_async tp_repr
            tp_as_number tp_as_sequence tp_as_mapping tp_hash tp_call tp_str tp_getattro tp_setattro tp_as_buffer
            tp_flags tp_doc tp_traverse tp_clear tp_richcompare tp_weaklistoffset tp_iter tp_iternext tp_methods
            tp_members tp_getset tp_base tp_dict tp_descr_get tp_descr_set tp_dictoffset tp_init tp_alloc tp_new
        """,
        "PyNumberMethods": """
            nb_add nb_subtract nb_multiply nb_remainder nb_divmod nb_power nb_negative nb_positive nb_absolute nb_bool
            nb_invert nb_lshift nb_rshift nb_and nb_xor nb_or nb_int nb_reserved nb_float nb_inplace_add
            nb_inplace_subtract nb_inplace_multiply nb_inplace_remainder nb_inplace_power nb_inplace_lshift
            nb_inplace_rshift nb_inplace_and nb_inplace_xor nb_inplace_or nb_floor_divide nb_true_divide
            nb_inplace_floor_divide nb_inplace_true_divide nb_index nb_matrix_multiply nb_inplace_matrix_multiply
        """,
        "PySequenceMethods": """
            sq_length sq_concat sq_repeat sq_item was_sq_slice sq_ass_item was_sq_ass_slice sq_contains
            sq_inplace_concat sq_inplace_repeat
        """,
        "PyMappingMethods": "mp_length mp_subscript mp_ass_subscript",
        "PyAsyncMethods": "am_await am_aiter am_anext",
    }.items()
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
        # A field that only Python 2 has would shift the rest, and as a rule a comment names each.
        comment = _NAMED_IN_COMMENT.match(source.text, end) if struct == "PyNumberMethods" else None
        if comment and comment["field"] in names:
            index = names.index(comment["field"])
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

"""The slots of a type, which are its special methods: `.tp_init = shelf_setup` is `Shelf.__init__`."""

from collections.abc import Iterator

from ....patterns.cpp.source import NativeSource
from ....patterns.expression import pattern
from ....patterns.text import Span

# Each slot's name after `nb_`, with Python's name for the operator.
_BINARY = {
    **{name: name for name in ("add", "lshift", "rshift", "and", "xor", "or")},
    "subtract": "sub",
    "multiply": "mul",
    "remainder": "mod",
    "power": "pow",
    "floor_divide": "floordiv",
    "true_divide": "truediv",
    "matrix_multiply": "matmul",
}
_METHODS = {
    **{f"nb_{slot}": f"{name} r{name}" for slot, name in _BINARY.items()},
    **{f"nb_inplace_{slot}": f"i{name}" for slot, name in _BINARY.items()},
    **{f"nb_{name}": name for name in ("bool", "invert", "int", "float", "index")},
    "nb_divmod": "divmod rdivmod",
    "nb_negative": "neg",
    "nb_positive": "pos",
    "nb_absolute": "abs",
    **{f"tp_{name}": name for name in ("new", "init", "call", "repr", "str", "hash", "iter")},
    "tp_iternext": "next",
    "tp_richcompare": "eq ne lt le gt ge",
    "tp_descr_get": "get",
    "tp_descr_set": "set delete",
    "mp_length": "len",
    "mp_subscript": "getitem",
    "mp_ass_subscript": "setitem delitem",
    "sq_length": "len",
    "sq_item": "getitem",
    "sq_ass_item": "setitem delitem",
    "sq_contains": "contains",
    "sq_concat": "add",
    "sq_repeat": "mul rmul",
    "sq_inplace_concat": "iadd",
    "sq_inplace_repeat": "imul",
    "am_await": "await",
    "am_aiter": "aiter",
    "am_anext": "anext",
}
SPECIAL_METHODS = {slot: tuple(f"__{name}__" for name in names.split()) for slot, names in _METHODS.items()}

_ROW_MACRO = pattern(r"PySlot_\w++ \s*+ (?=\()")  # PySlot_FUNC(
_SLOT = pattern(r"\b Py_ (?P<slot> \w++ )")  # Py_tp_init
_DESIGNATOR = pattern(r"\. \s*+ \w++ \s*+ = \s*+")  # .pfunc =


def rows_of_slots(source: NativeSource, table: int) -> Iterator[tuple[str, Span]]:
    """The slot and the value in each `{Py_tp_init, f}`, `{.slot = Py_tp_init, …}` or `PySlot_FUNC(Py_tp_init, f)`."""
    for start, end in source.arguments(table):
        macro = _ROW_MACRO.match(source.code, start, end)
        opening = macro.end() if macro else start
        cells = source.arguments(opening) if source.code[opening] in "({" else []
        if len(cells) > 1 and (key := _SLOT.search(source.code, *cells[0])):
            value_start, value_end = cells[-1]
            designator = _DESIGNATOR.match(source.code, value_start, value_end)
            yield key["slot"], (designator.end() if designator else value_start, value_end)

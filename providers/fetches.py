"""Native code that takes something from a Python module by name, in any vocabulary's words.

PyObject_GetAttrString(PyImport_ImportModule("kiln.glazes"), "mix")
py::module_::import("kiln.glazes").attr("mix")(clay)
"""

from collections.abc import Iterator

from ..patterns.expression import pattern
from ..patterns.text import Span
from .facts import Fetch, Global, Member, Named, Term, Text
from .handles import Handles

_ASSIGNED = pattern(r"\s*+ =(?!=)")


def scan(handles: Handles) -> Iterator[Fetch]:
    source, words = handles.source, handles.vocabulary
    if not words.import_module.find_calls(source.code):
        return
    for call in source.method_calls(words.member_methods):
        if not _ASSIGNED.match(source.code, source.brackets.closing[call.opening] + 1):
            yield from _fetch(handles, call.receiver_end, source.argument(call.opening, 0))
    for call in (words.take_member | words.call_member).find_calls(source.code):
        match source.arguments(call.end()):
            case [(_, end), name, *_]:
                yield from _fetch(handles, end, name)
            case _:
                pass


def _fetch(handles: Handles, receiver_end: int, part: Span | None) -> Iterator[Fetch]:
    if part is None or not handles.source.literal(part):
        return
    receiver, name = handles.value_before(receiver_end), handles.value(part)
    if (
        receiver
        and isinstance(name, Text)
        and _may_be_imported(receiver)
        and not _is_overwritten(handles, receiver_end)
    ):
        yield Fetch(receiver, name, handles.function_at(receiver_end))


def _is_overwritten(handles: Handles, end: int) -> bool:
    """Whether the variable that ends there was last given something unknown, as in `module = find(name)`."""
    variable, function = handles.source.name_before(end), handles.source.function_at(end)
    if variable is None or function is None:
        return False
    earlier = [each for each in handles.variables.history(variable.text, function) if each.end < end]
    is_its_own_value = bool(earlier) and handles.variables.statement_start(end) < earlier[-1].end
    given = earlier[:-1] if is_its_own_value else earlier
    return bool(given) and handles.assigned(variable.text, given[-1]) is None


def _may_be_imported(receiver: Term | None) -> bool:
    return _may_be_imported(receiver.owner) if isinstance(receiver, Member) else isinstance(receiver, Named | Global)

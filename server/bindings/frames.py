"""The chains of calls through which a function that makes bindings is reached."""

from collections.abc import Iterator
from itertools import islice

from ...patterns.names import ends_with, last_part
from ...patterns.types import Type, parse_type
from ...providers.facts import FILE_SCOPE, PassingCall, Routine
from ..db.inputs.facts import StructuralFacts
from ..paths import nearness
from ..ranking import best
from .owners import Frame, Passage

MOST_ALTERNATIVES = 300  # frames of one function, or values of one term: helpers that call helpers multiply them
_LONGEST_FRAME = 8  # calls from a module's initialisation down to a binding

Callee = tuple[str, Routine]


def type_in(text: str, frame: Frame) -> Type:
    """The type, with the template arguments that the calls in `frame` give."""
    type_ = parse_type(text)
    for passage in reversed(frame):
        arguments = map(parse_type, passage.call.types)
        type_ = type_.substitute(dict(zip(passage.routine.template, arguments, strict=False)))
    return type_


class Frames:
    def __init__(self, facts: StructuralFacts) -> None:
        self._facts = facts
        self._frames: dict[tuple[str, int], list[Frame]] = {}
        self._routines: dict[str, dict[int, Routine]] = {}
        self._callees: dict[tuple[str, str, str], list[Callee]] = {}

    def of(self, path: str, function: int) -> list[Frame]:
        if function == FILE_SCOPE:
            return [()]
        if (path, function) not in self._frames:
            self._frames[path, function] = list(islice(self._callers(path, function, ()), MOST_ALTERNATIVES))
        return self._frames[path, function]

    def within(self, frame: Frame, path: str, function: int) -> list[Frame]:
        """The part of `frame` that leads to the function; if it does not pass there, every frame that does."""
        for length in range(len(frame), 0, -1):
            if frame[length - 1].routine.function == function and frame[length - 1].path == path:
                return [frame[:length]]
        return self.of(path, function)

    def callees(self, caller: str, call: PassingCall, frame: Frame) -> list[Callee]:
        argument = type_in(call.types[0], frame).last if call.types else ""
        key = caller, call.callee, argument
        if key not in self._callees:
            self._callees[key] = self._routines_for(*key)
        return self._callees[key]

    def _callers(self, path: str, function: int, below: tuple[int, ...]) -> Iterator[Frame]:
        """`below` has the functions that this one leads to, so that a recursion is followed once."""
        routine, is_called = self._routines_in(path).get(function), False
        if routine and len(below) < _LONGEST_FRAME:
            for caller, call in self._facts.find(PassingCall, last_part(routine.name)):
                is_recursive = caller == path and call.function in (function, *below)
                if not is_recursive and (path, routine) in self.callees(caller, call, ()):
                    is_called = True
                    for frame in self._callers(caller, call.function, (*below, function)):
                        yield (*frame, Passage(caller, call, path, routine))
        if not is_called:
            yield ()

    def _routines_in(self, path: str) -> dict[int, Routine]:
        if path not in self._routines:
            self._routines[path] = {fact.function: fact for fact in self._facts.in_file(Routine, path)}
        return self._routines[path]

    def _routines_for(self, caller: str, callee: str, argument: str) -> list[Callee]:
        """What a call in the file `caller` enters, given its first template argument."""
        found = self._facts.find(Routine, last_part(callee))
        # Another file's static function is the last resort: that file may be included in this one.
        found = [(path, routine) for path, routine in found if path == caller or not routine.private] or found
        exact = [(path, routine) for path, routine in found if ends_with(routine.name, callee)]
        # A definition may leave out outer namespaces too, and a class's function may be one that it inherits.
        shorter = [(path, routine) for path, routine in found if ends_with(callee, routine.name)]
        found = exact or shorter or (found if callee[0].isupper() else [])
        specialised = [(path, routine) for path, routine in found if _is_specialised_for(routine, argument)]
        general = [(path, routine) for path, routine in found if not routine.specialisation]
        return best(specialised or general or found, lambda callee: nearness(callee[0], caller))


def _is_specialised_for(routine: Routine, argument: str) -> bool:
    return bool(argument) and parse_type(routine.specialisation).last == argument

"""Finding in the project what a pasted text speaks of."""

import os

from ....patterns.expression import WORD, occurrences, pattern
from ....patterns.languages import OUTLINED, uses_bindings
from ....patterns.names import last_part
from ...bindings.symbols import NativeFunction
from ...calls.definitions import enclosing
from ...calls.nodes import WHOLE_FILE, Definition
from ...project import Place, Project
from ...ranking import best
from ..cursor import Subject, subject_at
from ..steps import place_of
from ..targets import subject_named
from .clues import Clue, Pasted
from .functions import chosen_by_arguments, functions_of, op_of
from .messages import MACRO, raising
from .symbols import Symbol

_SEPARATOR = pattern(r"[\\/]++")


def subject_of(project: Project, pasted: Pasted) -> Subject | None:
    """An assertion tells most, then a message, and then the frames."""
    asserted = (_of_clue(project, clue) for clue in pasted.clues if clue.condition)
    subject = next(filter(None, asserted), None) or _of_statements(project, raising(project, pasted.prose))
    subject = subject or next(filter(None, (_of_clue(project, clue) for clue in pasted.clues)), None)
    is_only_symbol = pasted.clues and not pasted.prose and not any(clue.file for clue in pasted.clues)
    return subject or (_of_statements(project, raising(project, pasted.text)) if is_only_symbol else None)


def files_like(project: Project, written: str) -> list[str]:
    """Those whose paths end most like one from another machine, or like a name alone."""
    namesakes = sorted(project.store.files.ending_with(os.sep + _SEPARATOR.split(written)[-1]))
    return best(namesakes, lambda path: _shared_folders(written, path))


def _shared_folders(written: str, path: str) -> int:
    """Counted from the file outwards."""
    pairs = list(zip(reversed(_SEPARATOR.split(written)[:-1]), reversed(path.split(os.sep)[:-1]), strict=False))
    return next((number for number, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _of_clue(project: Project, clue: Clue) -> Subject | None:
    """A line may be that of another version, so a condition's text and a function's name count for more."""
    paths = files_like(project, clue.file) if clue.file else []
    if asserted := [place for path in paths for place in _asserting(project, path, clue)]:
        return _of_statements(project, asserted)
    if named := clue.symbol and _of_symbol(project, clue.symbol, paths):
        return named
    own = [path for path in paths if _may_be_file_of(project, path, clue)]
    return _of_line(project, own[0], clue) if len(own) == 1 else None


def _may_be_file_of(project: Project, path: str, clue: Clue) -> bool:
    """Another package's frame may be in a namesake of our file. Its folder or its function must agree too."""
    function = last_part(clue.symbol.name) if clue.symbol else clue.function
    if not function or _shared_folders(clue.file, path) or not _SEPARATOR.search(clue.file):
        return True
    if function.isidentifier():
        return bool(occurrences(project.sources.text(path), function))
    return os.sep not in project.store.listing.relative(path)


def _asserting(project: Project, path: str, clue: Clue) -> list[Place]:
    """Where the file has the condition: in the function that is named, if it can be, and nearest to the line."""
    tokens = WORD.findall(clue.condition)
    if not tokens:
        return []
    spelled = pattern(r"\b" + r"\W*+ (?: \d++ \W*+ )*".join(tokens) + r"\b")
    places = [Place(path, found.span()) for found in spelled.finditer(project.sources.text(path))]
    name = last_part(clue.symbol.name) if clue.symbol else ""

    def is_in_function(place: Place) -> bool:
        return any(last_part(each.function.name) == name for each in project.graph.native.around(path, place.span[0]))

    places = best(places, is_in_function)
    return best(places, lambda place: -abs(project.sources.position(path, place.span[0])[0] + 1 - clue.line))


def _of_statements(project: Project, places: list[Place]) -> Subject | None:
    if not places:
        return None
    native = project.graph.native
    around = {place: native.around(place.path, place.span[0])[:1] or _macro_at(project, place) for place in places}
    labelled = tuple(
        place._replace(label=place_of(project, own[0]).label if own else "") for place, own in around.items()
    )
    functions = tuple(dict.fromkeys(function for own in around.values() for function in own))
    return Subject(places[0].path, places[0].span, [], places=labelled, functions=functions)


def _macro_at(project: Project, place: Place) -> list[NativeFunction]:
    definitions = MACRO.finditer(project.sources.text(place.path))
    around = [each.span() for each in definitions if each.start() <= place.span[0] < each.end()]
    macros = project.store.outlines.of(place.path).forwarders
    return [NativeFunction(place.path, each) for each in macros for start, end in around if start <= each.span[0] < end]


def has_line(project: Project, path: str, line: int) -> bool:
    return line <= project.sources.position(path, len(project.sources.text(path)))[0] + 1


def _of_line(project: Project, path: str, clue: Clue) -> Subject | None:
    """The first binding that the line names, or else the function that it is in."""
    if not has_line(project, path, clue.line):
        return None
    start = project.sources.offset(path, clue.line - 1, 0, "utf-32")
    text = project.sources.text(path)
    line = text[start:].partition("\n")[0]
    words = [start + word.start() for word in WORD.finditer(line) if word.end() >= clue.column]
    subjects = (subject_at(project, path, at) for at in words)
    if bound := next((each for each in subjects if any(link.binding.kind != "module" for link in each.links)), None):
        return bound
    end = start + len(line.rstrip())
    place = Place(path, (end - len(line.strip()), end))
    if path.endswith(OUTLINED):
        inside = (project.graph.native.around(path, at) for at in (place.span[0], end - 1))
        functions: tuple[NativeFunction | Definition, ...] = tuple(next(filter(None, inside), ()))
    else:
        defined = [enclosing(project.resolver, path, max(start, end - 1))] if uses_bindings(path) else []
        functions = tuple(each for each in defined if each.at != WHOLE_FILE)
    label = place_of(project, functions[0]).label if functions else ""
    return Subject(path, place.span, [], places=(place._replace(label=label),), functions=functions)


def _of_symbol(project: Project, symbol: Symbol, paths: list[str]) -> Subject | None:
    """A generic kernel that is not here is known by what it is given."""
    if links := op_of(project, symbol.name):
        return Subject("", (0, 0), links)
    found = tuple(functions_of(project, symbol, paths))
    is_generic = all(map(project.graph.is_kernel, found)) if found else "kernel" in symbol.name.lower()
    served = chosen_by_arguments(project, symbol) if is_generic else ()
    if functions := found or tuple(each for each in served if isinstance(each, NativeFunction)):
        places = tuple(place_of(project, each) for each in dict.fromkeys((*functions, *served)))
        return Subject("", (0, 0), [], places=places, functions=functions, served=served if found else ())
    named = subject_named(project, symbol.name) if not paths and symbol.name.replace("::", "").isidentifier() else None
    return named if named and named.links else None

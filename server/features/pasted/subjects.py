"""Finding in the project what a pasted text speaks of."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import WORD, pattern
from ....patterns.languages import OUTLINED, uses_bindings
from ....patterns.names import last_part
from ....patterns.types import parse_types
from ...bindings.symbols import NativeFunction
from ...calls.definitions import enclosing
from ...calls.nodes import WHOLE_FILE, Definition, Node
from ...calls.objects import CALL_OPERATOR
from ...project import Place, Project
from ...ranking import best
from ..cursor import Subject, subject_at
from ..steps import place_of
from ..targets import functions_named, subject_named
from .clues import Clue, Pasted
from .messages import raising
from .symbols import Named, Symbol, in_source

_SEPARATOR = pattern(r"[\\/]++")
_MOST_ARGUMENTS = 60  # names among a symbol's template arguments that are looked up


class _Fit(NamedTuple):
    """Of one of the functions of a name to a symbol. The first signal weighs most."""

    scopes: int  # that both have, less those that only the function has
    has_arity: bool
    types: int  # of parameters that are spelled alike


class _Choice(NamedTuple):
    """Of a function that a generic kernel's template arguments name. The first signal weighs most."""

    kernel_size: int  # the characters of a kernel's body; a functor that only wraps another has few
    depth: int  # the `Mul` of `Binary<float, Mul<float>>` says more than what wraps it


def subject_of(project: Project, pasted: Pasted) -> Subject | None:
    """An assertion tells most, then a message, and then the frames."""
    asserted = (_of_clue(project, clue) for clue in pasted.clues if clue.condition)
    subject = next(filter(None, asserted), None) or _of_statements(project, raising(project, pasted.prose))
    subject = subject or next(filter(None, (_of_clue(project, clue) for clue in pasted.clues)), None)
    is_only_symbol = pasted.clues and not pasted.prose and not any(clue.file for clue in pasted.clues)
    return subject or (_of_statements(project, raising(project, pasted.text)) if is_only_symbol else None)


def files_like(project: Project, written: str) -> list[str]:
    """Those whose paths end most like one from another machine, or like a name alone."""
    *folders, name = _SEPARATOR.split(written)

    def shared_folders(path: str) -> int:
        pairs = zip(reversed(folders), reversed(path.split(os.sep)[:-1]), strict=False)
        return next((number for number, (one, other) in enumerate(pairs) if one != other), len(folders))

    return best(sorted(project.store.files.ending_with(os.sep + name)), shared_folders)


def _of_clue(project: Project, clue: Clue) -> Subject | None:
    """A line may be that of another version, so a condition's text and a function's name count for more."""
    paths = files_like(project, clue.file) if clue.file else []
    if asserted := [place for path in paths for place in _asserting(project, path, clue)]:
        return _of_statements(project, asserted)
    named = _of_symbol(project, clue.symbol, paths) if clue.symbol else None
    return named or (_of_line(project, paths[0], clue) if len(paths) == 1 else None)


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
    around = {place: project.graph.native.around(place.path, place.span[0])[:1] for place in places}
    labelled = tuple(
        place._replace(label=place_of(project, own[0]).label if own else "") for place, own in around.items()
    )
    functions = tuple(dict.fromkeys(function for own in around.values() for function in own))
    return Subject(places[0].path, places[0].span, [], places=labelled, functions=functions)


def _of_line(project: Project, path: str, clue: Clue) -> Subject | None:
    """The first binding that the line names, or else the function that it is in."""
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
    """`paths` are the files that it is said to be in, if any."""
    name = in_source(symbol.name)
    found = _functions(project, name)
    found = best([each for each in found if not paths or each.path in paths], lambda each: _fit(each, symbol))
    is_generic = all(map(project.graph.is_kernel, found))
    chosen = _chosen_by_arguments(project, symbol) if is_generic else ()
    functions = tuple(found) or tuple(each for each in chosen if isinstance(each, NativeFunction))
    if not functions:
        named = subject_named(project, name) if not paths and name.replace("::", "").isidentifier() else None
        return named if named and named.links else None
    places = tuple(place_of(project, each) for each in (*functions, *(chosen if found else ())))
    return Subject("", (0, 0), [], places=places, functions=functions, served=chosen if found else ())


def _functions(project: Project, name: str) -> list[NativeFunction | Definition]:
    """A namespace that a macro names is another in each build, so one part that fits nothing is left out."""
    *scopes, last = name.split("::")
    cuts = (cut for cut, scope in enumerate(scopes) if cut and (scope.isupper() or cut < len(scopes) - 1))
    shorter = ("::".join((*scopes[:cut], *scopes[cut + 1 :], last)) for cut in cuts)
    candidates = (functions_named(project, each) for each in (name, *shorter))
    return list(next(filter(None, candidates), ()))


def _fit(function: NativeFunction | Definition, symbol: Symbol | Named) -> _Fit:
    if isinstance(function, Definition):
        return _Fit(0, False, 0)
    own, printed = set(function.function.name.split("::")), set(symbol.name.split("::"))
    declared, given = parse_types(function.function.parameters), parse_types(symbol.parameters or "")
    return _Fit(
        scopes=len(own & printed) - len(own - printed),
        has_arity=symbol.parameters is not None and len(declared) == len(given),
        types=sum(one.last == other.last for one, other in zip(declared, given, strict=False)),
    )


def _chosen_by_arguments(project: Project, symbol: Symbol) -> tuple[Node, ...]:
    """The functor, the function around the lambda, or the op that a generic kernel is instantiated for."""

    def choice(found: tuple[Node, int]) -> _Choice:
        node, depth = found
        start, end = node.function.body if isinstance(node, NativeFunction) and node.function.is_kernel else (0, 0)
        return _Choice(end - start, depth)

    arguments = (each for each in symbol.template_arguments if not each.name.startswith("std::"))
    first = list(dict.fromkeys(arguments))[:_MOST_ARGUMENTS]
    found = ((node, each.depth) for each in first for node in _work_of(project, each))
    return tuple(dict.fromkeys(node for node, _ in best(found, choice)))


def _work_of(project: Project, argument: Named) -> Iterator[Node]:
    if (written := in_source(argument.name)) != argument.name and not _functions(project, written):
        yield from project.graph.bindings(subject_named(project, written).links)
        return
    functions = _functions(project, f"{written}::{CALL_OPERATOR}") or _functions(project, written)
    functions = best(functions, lambda each: _fit(each, argument))
    yield from (
        each for each in functions if isinstance(each, NativeFunction) and each.scope != last_part(each.function.name)
    )

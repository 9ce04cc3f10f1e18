"""The native struct that a Python class repeats."""

from typing import NamedTuple

from ...patterns.languages import language_of
from ...patterns.names import snake_case
from ...patterns.outline import Struct
from ...providers.facts import Mirror
from ..paths import nearness
from ..project import Place, Project
from ..python.resolver.values import PythonClass, Values
from ..ranking import best


class Original(NamedTuple):
    place: Place
    struct: Struct


def mirrors_in(project: Project, path: str) -> list[Mirror]:
    return [fact for fact in project.sources.own_facts(path).scanned.facts if isinstance(fact, Mirror)]


def originals_of(project: Project, path: str, mirror: Mirror) -> list[Original]:
    """The nearest of its name, which may be spelled as C does: `kiln_pot_t` for `KilnPot`."""
    own = mirror.name.value.removeprefix("struct_")
    for name in dict.fromkeys(each + tail for each in (own, own.lstrip("_"), snake_case(own)) for tail in ("", "_t")):
        found = [each for file in project.store.outlines.definers_for(path, name) for each in _in(project, file, name)]
        if found:
            return best(found, lambda each: nearness(each.place.path, path))
    return []


def structs_of(project: Project, values: Values) -> list[Place]:
    """For the classes among these that repeat one."""
    return [
        original.place
        for class_ in values
        if isinstance(class_, PythonClass)
        for mirror in mirrors_in(project, class_.path)
        if mirror.name.value == project.resolver.scope(class_).name
        for original in originals_of(project, class_.path, mirror)
    ]


def _in(project: Project, path: str, name: str) -> list[Original]:
    language = language_of(path)
    struct = language and language.struct and language.struct(project.sources.text(path), name)
    return [Original(Place(path, struct.span, name), struct)] if struct else []

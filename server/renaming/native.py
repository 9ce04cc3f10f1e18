"""The words in native code that are the name, and that no provider has read as such."""

from collections.abc import Iterator

from ...patterns.expression import occurrences, pattern
from ...patterns.languages import OUTLINED, language_of
from ...patterns.names import last_part
from ...providers import TRAITS
from ...providers.facts import SYMBOLS, Implementation
from ..linker.links import Link
from ..project import Place, Project
from .changes import Names, Plan

_BEFORE_MEMBER = pattern(r"(?r) (?: \. | -> ) \s*")
_BEFORE_ADDRESS = pattern(r"(?r) [^&\w)\]\s] \s* & \s*")  # `= &fire`, and not `a & fire`
_BEFORE_ARGUMENTS = pattern(r"\s*+ \(")


def plan(project: Project, links: list[Link], names: Names) -> Plan:
    found = Plan([], [])
    is_own_name = any(link.owner == SYMBOLS for link in links)
    for path in project.store.stamps:
        if path.endswith(OUTLINED) and (offsets := occurrences(project.sources.text(path), names.old)):
            found.to_review.extend(_asking_python(project, path, offsets, names))
            if is_own_name:
                _add_function(project, path, links, names, found)
    return found


def _asking_python(project: Project, path: str, offsets: list[int], names: Names) -> Iterator[Place]:
    """`shelf.attr("fire")`, whose receiver is not known."""
    text, understood = project.sources.text(path), _ends_of_registered_names(project, path)
    for at in offsets:
        end = at + len(names.old)
        if text.endswith(('"', ".", "::"), 0, at) and text.startswith('"', end) and end not in understood:
            yield names.place_at(path, at, "a native string is the name")
        elif any(macro.match(text, 0, at) for macro in TRAITS.asking_macros):
            yield names.place_at(path, at, "a macro asks Python for this name")


def _ends_of_registered_names(project: Project, path: str) -> set[int]:
    """These change with the binding, or are another's."""
    facts = project.store.facts
    kernels = (fact.mark for fact in facts.of_file(path) if isinstance(fact, Implementation) and fact.mark)
    spans = (*map(project.linker.span, project.linker.in_file(path)), *(facts.span(path, mark) for mark in kernels))
    return {end for _, end in spans}


def _add_function(project: Project, path: str, links: list[Link], names: Names, found: Plan) -> None:
    """A shared library offers a function under its own name, so its declarations and its calls change too."""
    text, language = project.sources.text(path), language_of(path)
    code = language.code(text) if language and language.code else text
    own = {project.linker.span(link)[0] for link in links if link.path == path}
    defined = (each.span[0] for each in project.store.outlines.of(path).functions if last_part(each.name) == names.old)
    has_namesake = not own.issuperset(defined)
    for at in occurrences(code, names.old):
        is_function = _BEFORE_ARGUMENTS.match(code, at + len(names.old)) or _BEFORE_ADDRESS.match(code, 0, at)
        if at in own or (is_function and not has_namesake and not _BEFORE_MEMBER.match(code, 0, at)):
            found.changes.append(names.change_at(path, at))
        else:
            found.to_review.append(names.place_at(path, at, "it may be something else of this name"))

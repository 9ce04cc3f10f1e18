"""A shared library offers a function under its own name, so its declarations and its calls change too."""

from ....patterns.expression import occurrences, pattern
from ....patterns.languages import OUTLINED, code_of
from ....patterns.names import last_part
from .changes import Part
from .rename import Rename
from .words import after, before

BEFORE_MEMBER = pattern(r"(?r) (?: \. | -> ) \s*")
_BEFORE_ADDRESS = pattern(r"(?r) [^&\w)\]\s] \s* & \s*")  # `= &fire`, and not `a & fire`
_BEFORE_ARGUMENTS = pattern(r"\s*+ \(")


def plan(rename: Rename) -> Part:
    found = Part([], [])
    for path in rename.project.store.files if rename.is_of_symbol else ():
        if path.endswith(OUTLINED) and rename.names.old in rename.project.sources.text(path):
            _add_function(rename, path, found)
    return found


def _add_function(rename: Rename, path: str, found: Part) -> None:
    project, names = rename.project, rename.names
    code = code_of(path, project.sources.text(path))
    own = {project.linker.span(link)[0] for link in rename.links if link.path == path}
    defined = (each.span[0] for each in project.store.outlines.of(path).functions if last_part(each.name) == names.old)
    has_namesake = not own.issuperset(defined)
    for at in occurrences(code, names.old):
        is_function = after(_BEFORE_ARGUMENTS, code, at + len(names.old)) or before(_BEFORE_ADDRESS, code, at)
        if at in own or (is_function and not has_namesake and not before(BEFORE_MEMBER, code, at)):
            found.changes.append(names.change_at(path, at))
        else:
            found.to_review.append(names.place_at(path, at, "it may be something else of this name"))

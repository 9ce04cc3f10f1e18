"""Whether native code already uses the name that a shared library's function is to get."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ....patterns.expression import occurrences, pattern
from ....patterns.languages import OUTLINED, code_of, language_of
from ...project import Project
from .changes import Change, Refused
from .native import BEFORE_MEMBER
from .rename import Rename
from .words import after, before

# Backwards from `heat` in `int fire(int pots, int heat)`, but not from that in `void (*heat)(void)`
_IN_PARAMETERS = pattern(r"(?r) \( (?! \s* \* ) [^();{}\#]*")
# Backwards from `count` in `unsigned int count = 0;` at the start of a line, and forwards from it
_BEFORE_GLOBAL = pattern(r"(?r) (?: \A | \n ) (?! static \b | typedef \b ) \w [\w \t*]*")
_AFTER_GLOBAL = pattern(r"[ \t]*+ [=;\[]")


def require_free(rename: Rename, changes: list[Change]) -> None:
    """A file that changes must not use the name at all. One that is compiled with such a file must not declare it."""
    project, new = rename.project, rename.names.new
    changed = {change.path for change in changes if change.path.endswith(OUTLINED)}
    if any(language and new in language.library_names for language in map(language_of, changed)):
        raise Refused(f"`{new}` is taken: the C library has it")
    files = sorted(path for path in project.store.files if path.endswith(OUTLINED))
    together = _compiled_with(project, files, changed)
    for path in (path for path in files if new in project.sources.text(path)):
        code = code_of(path, project.sources.text(path))
        for at in occurrences(code, new):
            if path in changed:
                collides = not before(BEFORE_MEMBER, code, at)
            elif path in together:
                collides = _is_at_file_level(project, path, code, at)
            else:  # only the linker brings the two together
                collides = before(_BEFORE_GLOBAL, code, at) and after(_AFTER_GLOBAL, code, at + len(new))
            if collides:
                raise rename.taken_at(path, at)


def _is_at_file_level(project: Project, path: str, code: str, at: int) -> bool:
    outline = project.store.outlines.of(path)
    inner = [(each.span[1], each.extent[1]) for each in outline.functions] + [each.body for each in outline.classes]
    return not (any(start <= at < end for start, end in inner) or before(_IN_PARAMETERS, code, at))


def _compiled_with(project: Project, files: list[str], changed: set[str]) -> set[str]:
    """The files that include one of the changed ones, and all that those include. A header is found by its name."""
    named, includes, included_by = (defaultdict[str, list[str]](list) for _ in range(3))
    for path in files:
        named[os.path.basename(path)].append(path)
    for path in files:
        for written in project.store.outlines.in_passing(path).includes:
            for header in named[os.path.basename(written)]:
                includes[path].append(header)
                included_by[header].append(path)
    return _reachable(_reachable(changed, included_by), includes)


def _reachable(starts: Iterable[str], edges: Mapping[str, list[str]]) -> set[str]:
    found, pending = set[str](), list(starts)
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += edges.get(path, ())
    return found

"""From a rename's offsets to lines and columns, in one pass over each file: one line may hold thousands of places."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from ...patterns.python.notebooks import Notebook, escaped
from ...patterns.text import Lines
from ..features.renaming.changes import Plan, Refused, where
from ..project import Place, Project
from ..workspace.rewriting import Replacement, Rewrite
from .answers import Edit, Location, Renaming
from .notebooks import location_in


def as_renaming(project: Project, plan: Plan, encoding: str, quotes: bool) -> Renaming:
    """Columns count in the units of `encoding`. With `quotes`, each location has the text of its line."""
    changed = [Place(path, span) for path, span, _ in plan.changes]
    paths = {place.path for place in (*changed, *plan.to_review)}
    texts = {
        path: plan.unread.get(path) or project.sources.notebook(path) or project.sources.lines(path) for path in paths
    }
    rewrites: dict[str, Rewrite] = {}
    for at, change in zip(_locations(changed, texts, "utf-32", quotes=False), plan.changes, strict=True):
        if at.line != at.end_line:  # a notebook's JSON may break a line of code anywhere
            raise Refused(f"the name is split between two strings in {where(project, at.path, change.span[0])}")
        text = texts[at.path]
        file, new = (text.file, escaped(change.text)) if isinstance(text, Notebook) else (text, change.text)
        rewrite = rewrites.setdefault(at.path, Rewrite(file.text, []))
        rewrite.replacements.append(Replacement(at.line, at.column, at.end_column, new))
    edits = map(Edit, _locations(changed, texts, encoding, quotes), (change.text for change in plan.changes))
    return Renaming(list(edits), rewrites, _locations(plan.to_review, texts, encoding, quotes))


def _locations(places: list[Place], files: dict[str, Lines | Notebook], encoding: str, quotes: bool) -> list[Location]:
    texts = {path: text for path, text in files.items() if isinstance(text, Lines)}

    @cache
    def quoted(path: str, line: int) -> str:
        return texts[path].line(line) if quotes else ""

    offsets = defaultdict[str, set[int]](set)
    for place in places:
        offsets[place.path].update(place.span)
    positions = {
        path: _positions(texts[path].text, wanted, encoding) for path, wanted in offsets.items() if path in texts
    }
    found: list[Location] = []
    for place in places:
        path, (start, end), label = place
        if isinstance(notebook := files[path], Notebook):
            found.append(location_in(notebook, place, encoding, quotes))
        else:
            line, column = positions[path][start]
            found.append(Location(path, line, column, *positions[path][end], label, quoted(path, line)))
    return found


def _positions(text: str, offsets: Iterable[int], encoding: str) -> dict[int, tuple[int, int]]:
    """The line and the column of each offset, counted on from the one before."""
    found: dict[int, tuple[int, int]] = {}
    done = line = column = 0
    for at in sorted(offsets):
        down, across = Lines(text[done:at]).position(at - done, encoding)
        done, line, column = at, line + down, across if down else column + across
        found[at] = line, column
    return found

"""From the features' offsets to lines and columns, and back."""

from collections.abc import Iterable
from functools import cache

from ...patterns.languages import is_notebook
from ..checks.findings import Finding
from ..checks.silencing import silencer
from ..features import affected, cursor, hover, symbols, targets
from ..features.cursor import Subject
from ..features.explain import explain, lacking_source, offered_package
from ..features.hover import Description
from ..features.pasted.clues import Pasted
from ..features.pasted.functions import op_of
from ..features.pasted.subjects import subject_of
from ..features.references import References
from ..features.renaming.changes import Plan
from ..features.steps import ROLES, Step, extent_of
from ..project import Place, Project
from ..python.uses.search import FoundUses
from .answers import (
    Affected,
    AffectedTest,
    Binding,
    Body,
    Edit,
    Explanation,
    Fix,
    Handler,
    Hover,
    Implementation,
    Location,
    Problem,
    Renaming,
    Symbol,
    TraceStep,
)
from .notebooks import location_in
from .renamings import as_renaming
from .targets import Position, Target


class Presenter:
    """Columns count in the units of `encoding`. With `quotes`, each location has the text of its line."""

    def __init__(self, project: Project, encoding: str, quotes: bool) -> None:
        self.project, self._lines = project, project.sources.lines
        self._encoding, self._quotes = encoding, quotes

    def subject(self, target: Target) -> Subject:
        if isinstance(target, Pasted):
            return subject_of(self.project, target) or Subject("", (0, 0), [])
        if not isinstance(target, Position):
            subject = targets.subject_named(self.project, target)
            is_known = subject.links or subject.functions or "." in target
            return subject if is_known else subject._replace(links=op_of(self.project, target))
        return cursor.subject_at(self.project, target.path, self.offset(target))

    def offset(self, position: Position) -> int:
        path, line, column, cell = position
        if cell is not None and (notebook := self.project.sources.notebook(path)):
            return notebook.offset_in_cell(cell, line, column, self._encoding)
        return self.project.sources.offset(path, line, column, self._encoding)

    def location(self, place: Place) -> Location:
        if notebook := self.project.sources.notebook(place.path):
            return location_in(notebook, place, self._encoding, self._quotes)
        lines = self._lines(place.path)
        (line, column), end = (lines.position(offset, self._encoding) for offset in place.span)
        return Location(place.path, line, column, *end, place.label, lines.line(line) if self._quotes else "")

    def with_body(self, place: Place) -> Location:
        """With the whole of the function that is named there."""
        location, extent = self.location(place), extent_of(self.project, place)
        if extent is None or location.cell:
            return location
        lines = self._lines(place.path)
        first, last = (lines.position(offset, self._encoding)[0] for offset in extent)
        return location._replace(body=Body(first, tuple(map(lines.line, range(first, last + 1)))))

    def locations(self, places: list[Place]) -> list[Location]:
        return list(map(self.location, places))

    def references(self, found: References) -> list[Location]:
        """Those in the user's own files come first."""
        locations = [*self.locations(found.places), *(location for each in found.uses for location in self._uses(each))]
        is_in_library = cache(self.project.store.listing.is_in_library)
        return sorted(locations, key=lambda location: (is_in_library(location.path), location))

    def steps(self, steps: Iterable[Step], with_bodies: bool = False) -> list[TraceStep]:
        locate = self.with_body if with_bodies else self.location
        return [
            TraceStep(
                s.kind,
                s.backend,
                locate(s.place),
                self.steps(s.children, with_bodies),
                s.url,
                s.is_guess,
                s.cut,
                s.leads_to,
                s.alike,
                s.cause,
                s.is_backward,
                s.lacks_source,
            )
            for s in steps
        ]

    def affected(self, found: affected.Affected) -> Affected:
        tests = [AffectedTest(self.location(t.place), t.name, t.distance, self.steps(t.way)) for t in found.tests]
        return Affected(tests, found.lost)

    def explanation(self, subject: Subject, target: Target) -> Explanation:
        lacking = lacking_source(self.project, subject)
        sentences = explain(self.project, subject, target if isinstance(target, str) else "", lacking)
        return Explanation(sentences, bool(subject.links), lacking)

    def hover(self, subject: Subject) -> Hover | None:
        if description := hover.describe(self.project, subject):
            about = self._binding(description)
        else:
            about = [Handler(key, self.location(place)) for key, place in hover.handlers(self.project, subject)]
            about = about or offered_package(self.project, subject)
        return Hover(self.location(Place(subject.path, subject.span)), about) if about else None

    def symbols(self, found: list[symbols.Symbol]) -> list[Symbol]:
        return [Symbol(self.location(symbol.place), symbol.kind, symbol.native) for symbol in found]

    def problems(self, findings: list[Finding]) -> list[Problem]:
        return list(map(self._problem, findings))

    def renaming(self, plan: Plan) -> Renaming:
        return as_renaming(self.project, plan, self._encoding, self._quotes)

    def _problem(self, finding: Finding) -> Problem:
        # A dump may come from anywhere, and must not make us quote a file outside the workspace.
        if finding.path not in self.project.store.files:
            return Problem(finding.rule, finding.message, Location(finding.path, 0, 0, 0, 0))
        at, fixes = self.location(Place(finding.path, finding.span)), list[Fix]()
        if finding.replacement:
            fixes.append(Fix(f"Change to `{finding.replacement}`", Edit(at, finding.replacement)))
        if finding.insertion:
            offset, text = finding.insertion
            fixes.append(
                Fix(f"Add `{text.strip(', ').strip()}`", Edit(self.location(Place(at.path, (offset, offset))), text))
            )
        if insertion := silencer(self.project, finding):
            span, comment = insertion
            fixes.append(Fix(f"Ignore {finding.rule} on this line", Edit(self.location(Place(at.path, span)), comment)))
        other_side = finding.other_side and self.location(finding.other_side)
        return Problem(finding.rule, finding.message, at, other_side, tuple(fixes))

    def _uses(self, found: FoundUses) -> list[Location]:
        return [
            self.location(Place(found.path, (use.at, use.at + use.length)))
            if use.column is None or self._quotes or is_notebook(found.path)
            else Location(found.path, use.line, use.column, use.line, use.column + use.length)
            for use in found.uses
        ]

    def _binding(self, description: Description) -> Binding:
        implementations = [
            Implementation(
                ROLES[found.role],
                str(found.backends),
                self.location(Place(found.path, found.span, found.symbol)),
                found.url,
            )
            for found in description.implementations
        ]
        locations = self.locations(description.bindings)
        return Binding(
            description.kind,
            description.convention,
            description.signatures,
            description.doc,
            locations,
            implementations,
        )

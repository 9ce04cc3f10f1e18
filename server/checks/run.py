"""Running the selected rules."""

from collections.abc import Collection, Iterable, Iterator

from ..features.dump import Dump
from ..paths import STUBS, Language, is_vendored, is_within, language
from ..project import Project
from . import bindings, history, stubs
from .certainty import Certainty
from .findings import DEFAULT_RULES, Finding, is_silenced
from .uses import MissingBindings


def check(project: Project, rules: Collection[str], earlier: Dump | None = None) -> list[Finding]:
    """Vendored code and extra roots are read, and not judged."""
    certainty = Certainty(project)
    listing = project.index.listing
    own = {
        path
        for path in project.index.stamps
        if is_within(path, next(iter(listing.roots))) and not is_vendored(listing.relative(path))
    }
    found = [finding for path in sorted(own) for finding in _of_file(project, certainty, path)]
    if "missing-binding" in rules:
        found += MissingBindings(project, certainty).everywhere(own)
    if "unused-binding" in rules:
        found += bindings.unused(project)
    found = [finding for finding in found if finding.path in own]
    return _selected(project, [*found, *(history.changes(project, earlier) if earlier else ())], rules)


def check_files(project: Project, paths: Iterable[str]) -> Iterator[tuple[str, list[Finding]]]:
    """The default rules' findings in each of these files."""
    certainty = Certainty(project)
    missing = MissingBindings(project, certainty)
    for path in paths:
        found: list[Finding] = []
        if not is_vendored(project.index.listing.relative(path)):
            found += _of_file(project, certainty, path)
            found += missing.in_file(path) if language(path) is Language.PYTHON else ()
        yield path, _selected(project, found, DEFAULT_RULES)


def _of_file(project: Project, certainty: Certainty, path: str) -> Iterator[Finding]:
    return (
        stubs.compare(project, certainty, path)
        if path.endswith(STUBS)
        else bindings.missing_implementations(project, certainty, path)
    )


def _selected(project: Project, findings: list[Finding], rules: Collection[str]) -> list[Finding]:
    listed = project.index.stamps
    return sorted({f for f in findings if f.rule in rules and not (f.path in listed and is_silenced(project, f))})

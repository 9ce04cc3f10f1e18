"""The findings that a provider states itself, since one file shows them."""

from collections.abc import Iterator

from ...providers.facts import Flaw, Text
from ..project import Place, Project
from .findings import Finding


def flaws_in(project: Project, path: str) -> Iterator[Finding]:
    facts = project.store.facts
    for flaw in facts.of_file(path):
        if isinstance(flaw, Flaw):
            other = flaw.other_side and Place(path, facts.span(path, flaw.other_side.mark), flaw.other_side.value)
            insertion = flaw.insertion and _insertion(project, path, flaw.insertion)
            yield Finding(path, facts.span(path, flaw.mark), flaw.rule, flaw.message, other, insertion=insertion)


def _insertion(project: Project, path: str, text: Text) -> tuple[int, str] | None:
    """None where a macro has written what it would follow."""
    _, end = project.store.facts.span(path, text.mark)
    return (end, text.value) if project.sources.text(path)[end - 1] in '}"' else None

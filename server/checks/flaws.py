"""The findings that a provider states itself, since one file shows them."""

from collections.abc import Iterator

from ...providers.facts import Flaw
from ..project import Place, Project
from .findings import Finding


def flaws_in(project: Project, path: str) -> Iterator[Finding]:
    facts = project.store.facts
    for flaw in facts.of_file(path):
        if isinstance(flaw, Flaw):
            other = flaw.other_side and Place(path, facts.span(path, flaw.other_side.mark), flaw.other_side.value)
            yield Finding(path, facts.span(path, flaw.mark), flaw.rule, flaw.message, other)

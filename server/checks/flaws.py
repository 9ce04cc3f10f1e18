"""The findings that a provider states itself, since one file shows them."""

from collections.abc import Iterator

from ...patterns.expression import pattern
from ...providers.facts import Flaw, Text
from ..project import Place, Project
from .findings import Finding
from .includes import Includes


def flaws_in(project: Project, includes: Includes, path: str) -> Iterator[Finding]:
    facts = project.store.facts
    for flaw in facts.of_file(path):
        if isinstance(flaw, Flaw) and not any(
            _may_be_several(project, includes, path, each) for each in flaw.constants
        ):
            other = flaw.other_side and Place(path, facts.span(path, flaw.other_side.mark), flaw.other_side.value)
            insertion = flaw.insertion and _insertion(project, path, flaw.insertion)
            yield Finding(path, facts.span(path, flaw.mark), flaw.rule, flaw.message, other, insertion=insertion)


def _may_be_several(project: Project, includes: Includes, path: str, constant: str) -> bool:
    """As after `#define BOTH 900, 1200` or `#define BOTH OTHER`. A macro from elsewhere is a single value."""
    # A capital begins another macro, unless it is a digit or a suffix of a number, as in `0xFFUL`.
    several = pattern(rf"\# \s*+ define \s++ {constant} \b [^\n/]*? [,\\A-Z] (?<! 0[xX] \w* | \d [UL]+ )")
    texts = (project.sources.text(file) for file in includes.of(path).files)
    return "__VA_" in constant or any(constant in text and several.search(text) for text in texts)


def _insertion(project: Project, path: str, text: Text) -> tuple[int, str] | None:
    """None where a macro has written what it would follow."""
    _, end = project.store.facts.span(path, text.mark)
    return (end, text.value) if project.sources.text(path)[end - 1] in '}"' else None

"""The rules, and what they report."""

from typing import NamedTuple

from ...patterns.expression import WORD, pattern
from ...patterns.text import Span
from ..project import Project

# `# bindnav: ignore` and `// bindnav: ignore[unused-binding, missing-stub]`
_SILENCER = pattern(r"(?: \# | // | /\* ) .*? \b bindnav: \s*+ ignore \b (?: \[ (?P<rules> [^\]]*+ ) \] )?")


class Rule(NamedTuple):
    summary: str
    by_default: bool = True


RULES = {
    "missing-binding": Rule("Python uses a name that a native module, class or op namespace does not have."),
    "stale-stub": Rule("A stub declares what is not bound."),
    "missing-implementation": Rule("An op has a schema and no kernel, or a kernel has no schema."),
    "unused-binding": Rule("No Python code in the workspace uses a binding.", by_default=False),
    "missing-stub": Rule("A module's stub leaves out a binding.", by_default=False),
    "removed-binding": Rule("A binding in the earlier dump is gone or renamed."),
    "changed-schema": Rule("An op's schema differs from the one in the earlier dump."),
}
DEFAULT_RULES = frozenset(name for name, rule in RULES.items() if rule.by_default)


class Finding(NamedTuple):
    path: str
    span: Span
    rule: str
    message: str


def is_silenced(project: Project, finding: Finding) -> bool:
    """By a comment on its line. A finding from an earlier dump may name a file that is not ours to read."""
    if finding.path not in project.store.stamps:
        return False
    lines = project.sources.lines(finding.path)
    start, _ = finding.span
    line, _ = lines.position(start)
    comment = _SILENCER.search(lines.line(line))
    if comment is None:
        return False
    if comment["rules"] is None:
        return True
    return finding.rule.replace("-", "_") in WORD.findall(comment["rules"].replace("-", "_"))

"""The rules, and what they report."""

from typing import NamedTuple

from ...patterns.expression import WORD, pattern
from ...patterns.text import Span
from ..project import Project

# `# bindnav: ignore` and `// bindnav: ignore[unused-binding, missing-stub]`
_SILENCER = pattern(r"(?: \# | // | /\* ) .*? \b bindnav: \s*+ ignore \b (?: \[ (?P<rules> [^\]]*+ ) \] )?")


class Rule(NamedTuple):
    summary: str
    remedy: str
    by_default: bool = True
    needs_dump: bool = False


RULES = {
    "missing-binding": Rule(
        "Python uses a name that a native module, class or op namespace does not have.",
        "Correct the name or bind it. If another package binds it, name that package's checkout in `extra-roots`.",
    ),
    "stale-stub": Rule("A stub declares what is not bound.", "Remove the declaration, or give it the binding's name."),
    "missing-implementation": Rule(
        "An op has a schema and no kernel, or a kernel has no schema.",
        "Register the missing half under the same name and overload, or remove the other.",
    ),
    "unused-binding": Rule(
        "No Python code in the workspace uses a binding.",
        "Remove the binding, or add a test that uses it.",
        by_default=False,
    ),
    "missing-stub": Rule("A module's stub leaves out a binding.", "Declare it in the stub.", by_default=False),
    "removed-binding": Rule(
        "A binding in the earlier dump is gone or renamed.",
        "Bind the old name too, or take a new dump if its callers may break.",
        needs_dump=True,
    ),
    "changed-schema": Rule(
        "An op's schema differs from the one in the earlier dump.",
        "Add an overload in place of the change, or take a new dump if its callers may break.",
        needs_dump=True,
    ),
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

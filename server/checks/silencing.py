"""The comments that silence a finding."""

from ...patterns.expression import WORD, pattern
from ...patterns.languages import language_of, uses_bindings
from ...patterns.text import Span
from ..project import Project
from .findings import Finding

# `# bindnav: ignore` and `// bindnav: ignore[unused-binding, missing-stub]`
_SILENCER = pattern(r"(?: \# | // | /\* ) .*? \b bindnav: \s*+ ignore \b (?: \[ (?P<rules> [^\]]*+ ) \] )?")
# What silences a type checker on a call's arguments, `# type: ignore[call-arg]`, or on everything, `# type: ignore`
_TYPE_IGNORE = pattern(r"""
    \# [^\n]*? \b (?: type | pyright | ty | pyrefly ) : [ ]*+ ignore \b
    (?: (?! [ ]*+ \[ ) | [^\]\n]*? (?: call-arg | call-overload | CallIssue | argument | keyword ) )
""")
_LONG_QUOTES = ('"""', "'''")


def is_silenced(project: Project, finding: Finding) -> bool:
    """By a comment on its line. A finding from an earlier dump may name a file that is not ours to read."""
    if finding.path not in project.store.files:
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


def is_known_to_misfit(project: Project, path: str, call: Span) -> bool:
    """Whether a comment on these lines tells a type checker that the call is meant as it stands."""
    lines = project.sources.lines(path)
    first, last = (lines.position(offset)[0] for offset in call)
    return any(_TYPE_IGNORE.search(lines.line(number)) for number in range(first, last + 1))


def silencer(project: Project, finding: Finding) -> tuple[Span, str] | None:
    """What to insert where, so that the finding is silenced. None if its line can take no comment."""
    path, (start, _) = finding.path, finding.span
    lines = project.sources.lines(path)
    number, column = lines.position(start)
    line, line_start = lines.line(number), start - column
    if (comment := _SILENCER.search(line)) and comment["rules"] is not None:
        at = line_start + comment.end("rules")
        return (at, at), f", {finding.rule}"
    words, end = f"bindnav: ignore[{finding.rule}]", line_start + len(line.rstrip())
    is_continued = line.rstrip().endswith("\\")
    if language_of(path) and not uses_bindings(path):
        return ((end - 1, end - 1), f"/* {words} */ ") if is_continued else ((end, end), f"  // {words}")
    opens_string = any(line.count(quotes) % 2 for quotes in _LONG_QUOTES)
    return None if is_continued or opens_string else ((end, end), f"  # {words}")

"""A hover as Markdown. Whatever comes from the workspace stays text."""

import os
from urllib.parse import quote

from ...patterns.expression import pattern
from ...patterns.text import Span
from ..features.hover import Description
from ..features.trace import ROLES
from ..project import Place, Project
from .places import uri_of

_PLAIN = pattern(r"[A-Za-z] [A-Za-z\d, ]*+")
_BACKTICKS = pattern(r"`++")
_MOST_LINES = 16


def handlers_text(project: Project, handlers: list[tuple[str, Place]]) -> str:
    rows = [
        f"- {escaped(key) + ': ' if key else ''}{_link(project, place.label, place.path, place.span)}"
        for key, place in handlers[:_MOST_LINES]
    ]
    more = [f"- and {len(handlers) - _MOST_LINES} more, under Go to Implementation"] * (len(handlers) > _MOST_LINES)
    return "\n".join((f"Dispatches to {len(handlers)} handler{'' if len(handlers) == 1 else 's'}", *rows, *more))


def _link(project: Project, label: str, path: str, span: Span) -> str:
    line = project.sources.lines(path).position(span[0])[0] + 1
    return f"[{escaped(label or f'{os.path.basename(path)}:{line}')}]({quote(uri_of(path), safe='%/:')}#L{line})"


def binding_text(project: Project, description: Description) -> str:
    bindings = ", ".join(_link(project, "", place.path, place.span) for place in description.bindings[:_MOST_LINES])
    lines = [f"{escaped(description.convention)} {description.kind}, bound in {bindings}"]
    bodies = [found for found in description.implementations if found.role == "body"]
    for found in (*bodies[:_MOST_LINES], *description.implementations[len(bodies) :][:_MOST_LINES]):
        heading = found.backend if found.role == "body" and found.backend else ROLES[found.role]
        lines.append(f"- {escaped(heading)}: {_link(project, found.symbol, found.path, found.span)}")
    if len(bodies) > _MOST_LINES:
        lines.append(f"- and {len(bodies) - _MOST_LINES} more, under Go to Implementation")
    sections = [
        fenced("\n".join(description.signatures[:_MOST_LINES]), "cpp"),
        description.doc and fenced(description.doc, "text"),
    ]
    return "\n\n".join(filter(None, (*sections, "\n".join(lines))))


def escaped(text: str) -> str:
    """As a code span where needed, since Neovim would show the backslashes of escapes."""
    text = " ".join(text.split())
    if _PLAIN.fullmatch(text):
        return text
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def fenced(text: str, language: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"

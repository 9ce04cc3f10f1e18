"""A hover as Markdown. Whatever comes from the workspace stays text."""

import os
import re
from urllib.parse import quote

from ..navigator import Binding, Handler, Hover, Location
from .uris import uri_of

_PLAIN = re.compile(r"[A-Za-z][A-Za-z\d, ]*")  # `CPU, CUDA`, which means nothing to Markdown
_BACKTICKS = re.compile(r"`+")
_MOST_LINES = 16  # of each list, to fit a hover without scrolling


def hover_text(hover: Hover) -> str:
    return _binding_text(hover.about) if isinstance(hover.about, Binding) else _handlers_text(hover.about)


def _handlers_text(handlers: list[Handler]) -> str:
    heading = f"Dispatches to {len(handlers)} handler{'' if len(handlers) == 1 else 's'}"
    rows = [
        f"- {escaped(key)}: {_link(place)}" if key else f"- {_link(place)}" for key, place in handlers[:_MOST_LINES]
    ]
    return "\n".join((heading, *rows, *_more(len(handlers))))


def _binding_text(binding: Binding) -> str:
    places = ", ".join(map(_link, binding.locations[:_MOST_LINES]))
    bodies = [each for each in binding.implementations if each.kind == "implementation"]
    others = [each for each in binding.implementations if each.kind != "implementation"]
    lines = [
        f"{escaped(binding.convention)} {binding.kind}, bound in {places}",
        *(f"- {escaped(each.backend or each.kind)}: {_link(each.location)}" for each in bodies[:_MOST_LINES]),
        *(f"- {escaped(each.kind)}: {_link(each.location)}" for each in others[:_MOST_LINES]),
        *_more(len(bodies)),
    ]
    signatures = fenced("\n".join(binding.signatures[:_MOST_LINES]), "cpp")
    return "\n\n".join(filter(None, (signatures, binding.doc and fenced(binding.doc, "text"), "\n".join(lines))))


def _more(count: int) -> list[str]:
    return [f"- and {count - _MOST_LINES} more, under Go to Implementation"] if count > _MOST_LINES else []


def _link(location: Location) -> str:
    label = location.label or f"{os.path.basename(location.path)}:{location.line + 1}"
    return f"[{escaped(label)}]({quote(uri_of(location.path), safe='%/:')}#L{location.line + 1})"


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

"""A hover as Markdown or as plain text. Whatever comes from the workspace stays text."""

import os
import re
from urllib.parse import quote

from ..navigator import Binding, Handler, Hover, Location, as_unicode
from .uris import uri_of

_PLAIN = re.compile(r"[A-Za-z][A-Za-z\d, ]*")  # `CPU, CUDA`, which means nothing to Markdown
_BACKTICKS = re.compile(r"`+")
_MOST_LINES = 16  # of each list, to fit a hover without scrolling


class PlainText:
    def word(self, text: str) -> str:
        return " ".join(text.split())

    def block(self, text: str, language: str) -> str:
        return text

    def link(self, location: Location) -> str:
        return self.word(
            f"{location.label} ({_file_and_line(location)})" if location.label else _file_and_line(location)
        )


class Markdown:
    def word(self, text: str) -> str:
        """As a code span where needed, since Neovim would show the backslashes of escapes."""
        text = " ".join(text.split())
        if _PLAIN.fullmatch(text):
            return text
        fence = _fence(text, 1)
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"

    def block(self, text: str, language: str) -> str:
        fence = _fence(text, 3)
        return f"{fence}{language}\n{text}\n{fence}"

    def link(self, location: Location) -> str:
        label = self.word(location.label or _file_and_line(location))
        return f"[{label}]({quote(uri_of(location.path), safe='%/:')}#L{location.line + 1})"


Markup = PlainText | Markdown


def hover_text(hover: Hover, markup: Markup) -> str:
    if isinstance(hover.about, Binding):
        return _binding_text(hover.about, markup)
    return _handlers_text(hover.about, markup)


def _handlers_text(handlers: list[Handler], markup: Markup) -> str:
    heading = f"Dispatches to {len(handlers)} handler{'' if len(handlers) == 1 else 's'}"
    rows = [_row(key, location, markup) for key, location in handlers[:_MOST_LINES]]
    return "\n".join((heading, *rows, *_more(len(handlers))))


def _binding_text(binding: Binding, markup: Markup) -> str:
    places = ", ".join(map(markup.link, binding.locations[:_MOST_LINES]))
    bodies = [each for each in binding.implementations if each.kind == "implementation"]
    others = [each for each in binding.implementations if each.kind != "implementation"]
    lines = [
        f"{markup.word(binding.convention)} {binding.kind}, bound in {places}",
        *(_row(each.backend or each.kind, each.location, markup) for each in bodies[:_MOST_LINES]),
        *(_row(each.kind, each.location, markup) for each in others[:_MOST_LINES]),
        *_more(len(bodies)),
    ]
    signatures = markup.block("\n".join(binding.signatures[:_MOST_LINES]), "cpp")
    doc = binding.doc and markup.block(binding.doc, "text")
    return "\n\n".join(filter(None, (signatures, doc, "\n".join(lines))))


def _row(heading: str, location: Location, markup: Markup) -> str:
    return f"- {markup.word(heading)}: {markup.link(location)}" if heading else f"- {markup.link(location)}"


def _more(count: int) -> list[str]:
    return [f"- and {count - _MOST_LINES} more, under Go to Implementation"] if count > _MOST_LINES else []


def _file_and_line(location: Location) -> str:
    return f"{as_unicode(os.path.basename(location.path))}:{location.line + 1}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])

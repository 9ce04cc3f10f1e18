"""A hover as Markdown or as plain text. Whatever comes from the workspace stays text."""

import os
import re
from collections import Counter
from collections.abc import Callable
from urllib.parse import quote

from ...navigator import Binding, Handler, Hover, Implementation, Location, Package, as_unicode
from ..uris import uri_of

_PLAIN = re.compile(r"[A-Za-z][A-Za-z\d, ]*")  # `CPU, CUDA`, which means nothing to Markdown
_BACKTICKS = re.compile(r"`+")
_MOST_LINES = 16  # of each list, to fit a hover without scrolling


class PlainText:
    has_links = False

    def word(self, text: str) -> str:
        return " ".join(text.split())

    def block(self, text: str, language: str) -> str:
        return text

    def link(self, label: str, location: Location) -> str:
        return self.word(label)

    def web_link(self, label: str, url: str) -> str:
        return self.word(f"{label} ({url})")


class Markdown:
    """A link can lead only to a path that `is_file`, and not into a notebook's cell."""

    has_links = True

    def __init__(self, is_file: Callable[[str], bool]) -> None:
        self._is_file = is_file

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

    def link(self, label: str, location: Location) -> str:
        if not self._is_file(location.path):
            return self.word(label)
        return f"[{self.word(label)}]({quote(uri_of(location.path), safe='%/:')}#L{location.line + 1})"

    def web_link(self, label: str, url: str) -> str:
        return f"[{self.word(label)}]({quote(url, safe='%/:')})"


Markup = PlainText | Markdown
LinkTo = Callable[[Location], str]


def hover_text(hover: Hover, markup: Markup) -> str:
    about = hover.about
    if isinstance(about, Package):
        package = markup.word(f"{about.name} {about.version}")
        return f"From {package}, which has native code. bindnav can fetch its source, and jump there."
    if isinstance(about, Binding):
        link = _linking(
            [*about.locations, *(each.location for each in about.implementations if each.url is None)], markup
        )
        return _binding_text(about, markup, link)
    return _handlers_text(about, markup, _linking([location for _, location in about], markup))


def _linking(locations: list[Location], markup: Markup) -> LinkTo:
    """Links that would read alike get their files and lines, and their folders where the files' names are alike too."""
    labels = Counter(each.label for each in set(locations))
    files = Counter(os.path.basename(path) for path in {each.path for each in locations})

    def link(location: Location) -> str:
        parts = location.path.split(os.sep)[-2 if files[os.path.basename(location.path)] > 1 else -1 :]
        where = as_unicode("/".join(parts)) + ("" if location.cell else f":{location.line + 1}")
        is_told_apart = labels[location.label] == 1 and location.label != "lambda" and markup.has_links
        label = location.label and (location.label if is_told_apart else f"{location.label} ({where})")
        return markup.link(label or where, location)

    return link


def _handlers_text(handlers: list[Handler], markup: Markup, link: LinkTo) -> str:
    heading = f"Dispatches to {len(handlers)} handler{'' if len(handlers) == 1 else 's'}"
    rows = [_row(key, link(location), markup) for key, location in handlers[:_MOST_LINES]]
    return "\n".join((heading, *rows, *_more(len(handlers))))


def _binding_text(binding: Binding, markup: Markup, link: LinkTo) -> str:
    places = ", ".join(map(link, binding.locations[:_MOST_LINES]))
    bodies = [each for each in binding.implementations if each.kind == "implementation"]
    others = [each for each in binding.implementations if each.kind != "implementation"]
    lines = [
        f"{markup.word(binding.convention)} {binding.kind}, bound in {places}",
        *(_row(each.backend or each.kind, _link_to(each, markup, link), markup) for each in bodies[:_MOST_LINES]),
        *(_row(each.kind, link(each.location), markup) for each in others[:_MOST_LINES]),
        *_more(len(bodies)),
    ]
    signatures = markup.block("\n".join(binding.signatures[:_MOST_LINES]), "python")
    doc = binding.doc and markup.block(binding.doc, "text")
    return "\n\n".join(filter(None, (signatures, doc, "\n".join(lines))))


def _link_to(body: Implementation, markup: Markup, link: LinkTo) -> str:
    if body.url is None:
        return link(body.location)
    return markup.web_link(body.location.label, body.url) if body.url else markup.word(body.location.label)


def _row(heading: str, link: str, markup: Markup) -> str:
    return f"- {markup.word(heading)}: {link}" if heading else f"- {link}"


def _more(count: int) -> list[str]:
    return [f"- and {count - _MOST_LINES} more, under Go to Implementation"] if count > _MOST_LINES else []


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])

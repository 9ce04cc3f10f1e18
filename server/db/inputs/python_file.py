"""One Python file's summary, with what is worked out from that alone."""

import contextlib
import os
from functools import cached_property

import msgspec

from ....patterns.expression import is_word, occurrences
from ....patterns.python.blocks import lines_with_code
from ....patterns.python.scopes import Scope
from ....patterns.python.summary import Summary
from ....providers.facts import Export, Lookup
from ....providers.scanning import Scanned
from ...workspace.digests import text_digest
from ..cache import Cache, Row

SKELETON = -1  # as the number of a part of the file; the others are those of its blocks


class OwnFacts:
    """A Python file's facts, and those that stand at each offset."""

    def __init__(self, scanned: Scanned) -> None:
        self.scanned = scanned
        self.exports: dict[int | None, list[Export]] = {}
        self.lookups: dict[int, list[Lookup]] = {}
        for fact in scanned.facts:
            if isinstance(fact, Export):
                self.exports.setdefault(fact.mark and scanned.spans[fact.mark.number][0], []).append(fact)
            elif isinstance(fact, Lookup):
                self.lookups.setdefault(scanned.spans[fact.mark.number][0], []).append(fact)


class PythonFile:
    """With a `cache`, the skeleton is parsed only once for each text."""

    def __init__(self, path: str, summary: Summary, cache: Cache | None) -> None:
        self.path, self.summary = path, summary
        self.facts: OwnFacts | None = None
        self._occurrences: dict[str, list[int]] = {}
        self._chains_to: dict[int, list[Scope]] = {}
        self._cache = cache if summary.text else None
        self._key = self._cache and text_digest(f"skeleton {os.path.basename(path).partition('.')[2]} {summary.text}")
        for row in self._cache.variants(self._key) if self._cache and self._key else ():
            with contextlib.suppress(msgspec.DecodeError):
                summary.unpack(row.data)
                self._cache = None

    @cached_property
    def module(self) -> Scope:
        if self._cache and self._key:
            self._cache.put([Row(self._key, 0, self.summary.pack())])
        return self.summary.module

    def part_at(self, offset: int) -> int:
        number = self.summary.block_at(offset)
        return SKELETON if number is None else number

    def chain_to(self, at: int) -> list[Scope]:
        if at not in self._chains_to:
            self._chains_to[at] = self.module.chain_to(at)
        return self._chains_to[at]

    def occurrences(self, word: str) -> list[int]:
        if word not in self._occurrences:
            self._occurrences[word] = occurrences(self.summary.text, word)
        return self._occurrences[word]

    def blocks_with(self, word: str) -> list[int]:
        """The numbers of those that hold the word. The search leaps to the next block as soon as one does."""
        text, found = self.summary.text, list[int]()
        at = text.find(word) if word else -1
        while at >= 0:
            after = at + len(word)
            is_whole = not (is_word(text[at - 1 : at]) or is_word(text[after : after + 1]))
            if is_whole and (number := self.summary.block_at(at)) is not None:
                found.append(number)
                after = self.summary.blocks[number].end + 1
            at = text.find(word, after)
        return found

    def scopes_in(self, part: int) -> list[Scope]:
        outermost = self._outermost.get(part, [])
        return outermost if part == SKELETON else [inner for scope in outermost for inner in scope.descendants()]

    @cached_property
    def skeleton_digest(self) -> int:
        text = "\0".join(self.summary.text[start:end] for start, end in self.summary.skeleton())
        return text_digest(lines_with_code(text))

    def block_digest(self, number: int) -> int:
        return self._block_digests[number] if number < len(self._block_digests) else 0

    @cached_property
    def _block_digests(self) -> list[int]:
        return [text_digest(self.summary.text[block.start : block.end]) for block in self.summary.blocks]

    @cached_property
    def _outermost(self) -> dict[int, list[Scope]]:
        """All scopes of the skeleton, and each block's function."""
        found = {SKELETON: [self.module]}
        for scope in found[SKELETON]:
            for child in scope.body.children:
                found.setdefault(self.part_at(child.at), []).append(child)
        return found

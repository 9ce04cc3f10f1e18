"""The closing search: each whole word in the repository that is the old name, and that the analysis has left alone."""

import os
from collections.abc import Container, Iterator

from ...patterns.languages import code_of, language_of, uses_bindings
from ...patterns.limits import UnusableFile
from ...patterns.text import Lines
from ...providers.facts import Implementation
from ..project import Place
from ..workspace.files.searchable import searchable_files
from ..workspace.jobs import is_read
from ..workspace.reading import read_text
from . import namesakes
from .protected import why_protected
from .rename import Rename
from .words import WholeWord

IN_SENTENCE = "a sentence holds the name"


class Search:
    """Serves one rename. `unread` then has the texts of the files with places that the store does not have."""

    def __init__(self, rename: Rename) -> None:
        self._rename, self._project, self._names = rename, rename.project, rename.names
        self._listing = rename.project.store.listing
        self._files = self._files_to_search()
        self._word = WholeWord(rename.names.old, rename.is_of_symbol, set(map(os.path.basename, self._files)))
        self.unread: dict[str, Lines] = {}

    def places(self, settled: Container[tuple[str, int]]) -> Iterator[Place]:
        """`settled` has the file and the offset of each word that changes, or that is listed already."""
        for path in self._files:
            # The store has no text for a file that is too large, either.
            if path in self._project.store.stamps and (text := self._project.sources.text(path)):
                if offsets := [at for at in self._word.offsets(text) if (path, at) not in settled]:
                    yield from self._in_source(path, text, offsets)
            elif os.path.isfile(path):
                yield from self._in_unread(path)

    def _files_to_search(self) -> list[str]:
        """One that the store knows by way of a link is searched there."""
        listing, stamps = self._listing, self._project.store.stamps
        roots = [root for root in listing.roots if root not in listing.libraries]
        in_store = {path for path in stamps if listing.root_of(path) not in listing.libraries}
        others = {path for root in roots for path in searchable_files(root)} - in_store
        return sorted(in_store | {listing.through_link(path) or path for path in others})

    def _in_source(self, path: str, text: str, offsets: list[int]) -> Iterator[Place]:
        code = code_of(path, text)
        ends_of_others = self._ends_of_bound_names(path) | namesakes.ends_of_other_exports(self._rename, path)
        for at in offsets:
            if at + len(self._names.old) not in ends_of_others and (doubt := self._doubt(path, text, code, at)):
                yield self._names.place_at(path, at, doubt)

    def _ends_of_bound_names(self, path: str) -> set[int]:
        """Those that are not settled are of other bindings."""
        linker, facts = self._project.linker, self._project.store.facts
        kernels = (fact.mark for fact in facts.of_file(path) if isinstance(fact, Implementation) and fact.mark)
        spans = (*map(linker.span, linker.in_file(path)), *(facts.span(path, mark) for mark in kernels))
        return {end for _, end in spans}

    def _doubt(self, path: str, text: str, code: str, at: int) -> str:
        if language_of(path) is None:
            return self._doubt_in_text(text, at, "its file is data or a build script")
        if code.startswith(self._names.old, at):
            if uses_bindings(path):
                return namesakes.doubt_in_python_code(self._rename, path, at)
            return namesakes.doubt_in_native_code(self._rename, code, at)
        if uses_bindings(path) and namesakes.is_other_in_string(self._rename, path, at):
            return ""
        return self._doubt_in_text(text, at, "a string or a comment holds the name")

    def _doubt_in_text(self, text: str, at: int, otherwise: str) -> str:
        return IN_SENTENCE if self._word.is_in_sentence(text, at) else otherwise

    def _in_unread(self, path: str) -> Iterator[Place]:
        try:
            text = read_text(path) if self._word.may_be_in_file(path) else ""
        except OSError as error:
            yield self._whole_file(path, f"its file cannot be read ({error.strerror})")
        except UnusableFile:
            yield self._whole_file(path, "this binary or very large file holds the name")
        else:
            cause = why_protected(self._listing, path) if is_read(path) else "bindnav does not read this kind of file"
            for at in self._word.offsets(text):
                self.unread.setdefault(path, Lines(text))
                yield self._names.place_at(path, at, self._doubt_in_text(text, at, cause))

    def _whole_file(self, path: str, cause: str) -> Place:
        self.unread[path] = Lines("")
        return Place(path, (0, 0), cause)

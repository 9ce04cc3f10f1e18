"""What the native files define, and what each of their functions calls."""

import zlib

import msgspec
from cachetools import LRUCache

from ....patterns.outline import CallSite, Function, Outline
from ..jobs.jobs import Findings, Job
from ..tracking import Aspect, Source, Tracker
from .outline_index import OutlineIndex
from .postings import Postings, RoughPostings

_OUTLINE = msgspec.msgpack.Decoder(Outline)
_CALLS = msgspec.msgpack.Decoder(dict[int, list[CallSite]])
_EMPTY = Outline([], [], [])
_NOTHING = Findings()


class Outlines:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._files: dict[str, Findings] = {}
        self._definers = Postings()
        self._unpacked = LRUCache[str, OutlineIndex](600)
        self._unpacked_calls = LRUCache[str, dict[int, list[CallSite]]](200)
        self._callers: RoughPostings | None = None

    def record(self, path: str, findings: Findings) -> None:
        old = self._files.pop(path, _NOTHING)
        if findings.outline:
            self._files[path] = findings
        self._unpacked.pop(path, None)
        self._unpacked_calls.pop(path, None)
        if self._callers is not None:
            self._callers.add(path, set(findings.words.split()).difference(old.words.split()))
        changed: list[Source | str] = [path]
        if old.defines != findings.defines:
            self._definers.replace(path, old.defines, findings.defines)
            changed.append(Source.NAMES)
        if Job.OUTLINES in self._tracker.ever_ready:
            self._tracker.changed(changed)

    def definers(self, name: str) -> list[str]:
        """The files that define a function, a class, a type alias, a macro or a table of this unqualified name."""
        self._tracker.read(Aspect.DEFINERS, name)
        return self._definers[name]

    def of(self, path: str) -> Outline:
        """Without its calls."""
        return self.index(path).outline

    def index(self, path: str) -> OutlineIndex:
        self._tracker.read(Aspect.DECLARATIONS, path)
        if (index := self._unpacked.get(path)) is None:
            index = self._unpacked[path] = OutlineIndex(self.in_passing(path))
        return index

    def in_passing(self, path: str) -> Outline:
        """The outline, for a pass over many files that are not likely to be needed again."""
        findings = self._findings(path)
        return _OUTLINE.decode(zlib.decompress(findings.outline)) if findings else _EMPTY

    def digest(self, path: str) -> int:
        findings = self._findings(path)
        return findings.digest if findings else 0

    def calls(self, path: str, function: Function) -> list[CallSite]:
        if (findings := self._findings(path)) is None:
            return []
        if path not in self._unpacked_calls:
            self._unpacked_calls[path] = _CALLS.decode(zlib.decompress(findings.calls))
        return self._unpacked_calls[path].get(function.opening, [])

    def callers(self, name: str) -> list[str]:
        """The files that call or pass on something of this unqualified name. For searches, which nothing remembers."""
        self._tracker.require(Job.OUTLINES)
        if self._callers is None:
            self._callers = RoughPostings()
            for path, findings in self._files.items():
                self._callers.add(path, findings.words.split())
        spaced, files = f" {name} ", self._files
        return sorted(path for path in self._callers[name] if path in files and spaced in files[path].words)

    def with_kernels(self) -> list[str]:
        self._tracker.require(Job.OUTLINES)
        return [path for path, findings in self._files.items() if findings.has_kernels]

    def paths(self) -> list[str]:
        self._tracker.require(Job.OUTLINES)
        return sorted(self._files)

    def _findings(self, path: str) -> Findings | None:
        self._tracker.read(Aspect.DECLARATIONS, path)
        return self._files.get(path)

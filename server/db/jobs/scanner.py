"""Running a job on one file, as a worker does."""

import os
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ....patterns.languages import STUBS, defines_bindings, is_notebook, language_of, only_uses_bindings
from ....patterns.limits import TransientError, UnusableFile
from ....patterns.names import last_part
from ....patterns.outline import INITIALISER, Outline
from ....patterns.python import skim
from ....patterns.python.notebooks import Notebook
from ....patterns.python.summary import Summary
from ....providers import TRAITS, UserPattern, scanning
from ....providers.facts import member_names
from ....providers.helpers import Helper
from ....providers.macros import MacroTable, defined_in
from ...workspace.digests import digest
from ...workspace.reading import check_size, read_text
from .content_keys import content_key
from .job import Job, Scan, as_table, concerns
from .word_filter import word_filter

_NOWHERE = 0, 0


class Request(NamedTuple):
    path: str
    name: str  # which is the same in any checkout
    text: str | None = None  # of an unsaved document
    earlier: tuple[int, int] | None = None  # the content key and the context of a scan that may still hold


class Reply(NamedTuple):
    key: int  # of the text that was read, or 0 if the scan must not be cached
    data: bytes | None  # an encoded `Scan`, or None if the earlier one holds
    is_transient: bool = False


def skipped(cause: object, is_transient: bool, key: int = 0) -> Reply:
    data = msgspec.msgpack.encode(Scan(problem=f"skipped, because {cause}"))
    return Reply(0 if is_transient else key, data, is_transient)


@dataclass(frozen=True, eq=False)
class Scanner:
    """A job, with what it takes besides the file."""

    job: Job
    macros: MacroTable
    patterns: tuple[UserPattern, ...] = ()
    helpers: tuple[Helper, ...] = ()

    def __call__(self, request: Request) -> Reply:
        key = 0
        try:
            text = read_text(request.path) if request.text is None else request.text
            check_size(request.path, len(text))
            key = content_key(request.name, text)
            context = request.earlier[1] if request.earlier and request.earlier[0] == key else None
            scan = self._scan(request, Notebook(text).code if is_notebook(request.path) else text, context)
            return Reply(key, scan and msgspec.msgpack.encode(scan))
        except UnusableFile as error:
            return skipped(error, isinstance(error, TransientError), key)
        except Exception as error:
            return skipped(f"reading it failed: {error!r}", is_transient=True)

    def _scan(self, request: Request, text: str, earlier_context: int | None) -> Scan | None:
        if self.job in (Job.BINDINGS, Job.OUTLINES) and defines_bindings(request.path):
            return self._native(request.name, text, earlier_context)
        if self.job is Job.PYTHON:
            return self._python(request.path, text, earlier_context)
        return self._other(request, text)

    def _native(self, name: str, text: str, earlier_context: int | None) -> Scan | None:
        file = scanning.defining_text(name, text, self.macros, self.patterns)
        scan = Scan(context=digest(file.context))
        if scan.context == earlier_context:
            return None
        if self.job is Job.OUTLINES:
            _keep_outline(scan, file.outline())
        elif file.may_bind():
            _keep_facts(scan, file.scan())
        return scan

    def _python(self, path: str, text: str, earlier_context: int | None) -> Scan | None:
        words = skim.words(text)
        helpers = tuple(helper for helper in self.helpers if f" {helper.name} " in words)
        scan = Scan(context=digest((helpers, self.patterns)))
        if scan.context == earlier_context:
            return None
        scan.words, scan.word_filter, scan.imports = words, word_filter(words.split()), skim.imports(text)
        if not concerns(Job.BINDINGS, path):
            _keep_facts(scan, scanning.scan_python(summary_of(path, text), self.patterns, helpers))
        if only_uses_bindings(path):
            scan.classes, scan.class_offsets = skim.classes(text)
        if only_uses_bindings(path) and not path.endswith(STUBS):
            scan.library_calls = sorted(skim.by_function(_library_calls, text))
        return scan

    def _other(self, request: Request, text: str) -> Scan:
        scan, path = Scan(), request.path
        if self.job is Job.MACROS:
            scan.macros, scan.interfaces = defined_in(path, text), scanning.interfaces_in(path, text)
        elif self.job is Job.HELPERS:
            scan.helpers = scanning.helpers_in(request.name, summary_of(path, text))
        elif os.path.basename(path) == scanning.SETUP_SCRIPT or not concerns(Job.BINDINGS, path):
            _keep_facts(scan, scanning.scan_setup_script(text))
            scan.imports = skim.dotted_imports(text)
        else:
            _keep_facts(scan, scanning.scan_text(os.path.basename(path), text))
        return scan


@lru_cache(maxsize=1)
def summary_of(path: str, text: str) -> Summary:
    """After a key, the job and the question that waits for it share one summary of the document."""
    language = language_of(path)
    return language.summary(text) if language and language.summary else Summary("")


def _library_calls(text: str) -> set[str]:
    return {name for loader in TRAITS.loaders for name in loader.call.findall(text)}


def _keep_facts(scan: Scan, scanned: scanning.Scanned) -> None:
    scan.facts, scan.spans, scan.problem = scanned
    if scan.facts:
        order = sorted(range(len(scan.spans)), key=scan.spans.__getitem__)
        scan.facts_digest, scan.member_names = digest((scan.facts, order)), member_names(scan.facts)


def _keep_outline(scan: Scan, outline: Outline) -> None:
    functions, classes, aliases = outline.functions, outline.classes, outline.aliases
    members = {"::".join(function.name.split("::")[-2:]) for function in functions if function.is_qualified}
    names = {last_part(item.name) for item in (*functions, *classes, *aliases, *outline.forwarders)}
    called = {word for sites in outline.calls.values() for site in sites for word in site.words}
    names.update(members, outline.macros, outline.structs, map(as_table, outline.registries))
    scan.defines = "\n".join(sorted({name.replace("\n", " ") for name in names - {INITIALISER}}))
    words = sorted({word for name in called for word in name.split()})
    scan.words, scan.word_filter = f" {' '.join(words)} ", word_filter(words)
    scan.outline, scan.calls = _packed(replace(outline, calls={}, macros=[])), _packed(outline.calls)
    scan.has_kernels = any(function.is_kernel for function in functions)
    scan.declarations_digest = digest(
        (
            [replace(each, span=_NOWHERE, opening=0, body=_NOWHERE, extent=_NOWHERE) for each in functions],
            [replace(each, span=_NOWHERE, opening=0, body=_NOWHERE, extent=_NOWHERE) for each in outline.forwarders],
            [replace(each, body=_NOWHERE) for each in classes],
            [replace(each, at=0) for each in aliases],
            outline.includes,
        )
    )


def _packed(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)

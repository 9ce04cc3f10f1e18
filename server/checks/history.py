"""The rules `removed-binding` and `changed-schema`, which compare the tree with an earlier dump."""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.expression import pattern
from ...providers import TRAITS
from ...providers.facts import SYMBOLS
from ..features.dump import Dump, DumpedBinding, dump
from ..project import Project
from ..workspace.jobs import Job
from .findings import Finding

_COMMENT = pattern(r"-> [^\#]*+ \K \# .*")  # `# hot`, after `(Tensor x) -> Tensor`
_FARTHEST_MOVE = 3  # lines between a binding and its new name; farther off, it is more likely another binding


class _Name(NamedTuple):
    dotted: str
    overload: str

    def __str__(self) -> str:
        return ".".join(part for part in self if part != "default").rstrip(".")


def changes(project: Project, earlier: Dump) -> Iterator[Finding]:
    before, now = _by_name(earlier), _by_name(dump(project, brief=True))
    added = [bindings[0] for name, bindings in now.items() if name not in before]
    reported: set[int] = set()  # a binding with several names is reported under the first
    for name, overloads in before.items():
        project.store.require(Job.BINDINGS)
        old = overloads[0]
        if id(old) in reported or _is_library_function(project, old):
            continue
        finding = _change(project, name, overloads, now[name]) if name in now else _removal(project, name, old, added)
        if finding:
            reported.add(id(old))
            yield finding


def _removal(project: Project, name: _Name, old: DumpedBinding, added: list[DumpedBinding]) -> Finding:
    if successor := _successor(old, added):
        return _finding(project, successor, "removed-binding", f"`{name}` was renamed to `{successor.name}`")
    return _finding(project, old, "removed-binding", f"`{name}` was removed")


def _change(project: Project, name: _Name, before: list[DumpedBinding], now: list[DumpedBinding]) -> Finding | None:
    old, new = before[0], now[0]
    if len(now) < len(before):
        return _finding(project, new, "removed-binding", f"`{name}` has {len(now)} of its {len(before)} overloads left")
    is_schema_kept = any(_essence(each.signature) == _essence(old.signature) for each in now)
    if old.kind == "op" and old.signature and not is_schema_kept:
        return _finding(project, new, "changed-schema", f"`{name}` was `{old.signature}` and is `{new.signature}`")
    return None


def _is_library_function(project: Project, old: DumpedBinding) -> bool:
    """A dump has only those that Python uses, so one that is still defined has not been removed."""
    is_loaded = any(loader.convention == old.convention for loader in TRAITS.loaders)
    return is_loaded and bool(project.linker.members(SYMBOLS, old.name))


def _by_name(dumped: Dump) -> dict[_Name, list[DumpedBinding]]:
    found: dict[_Name, list[DumpedBinding]] = defaultdict(list)
    for binding in dumped.bindings:
        for name in (binding.name, *binding.aliases):
            found[_Name(name, binding.overload)].append(binding)
    return dict(found)


def _successor(old: DumpedBinding, added: list[DumpedBinding]) -> DumpedBinding | None:
    """A new binding of the same owner and signature that stands where the old one did, give or take a few lines."""
    owner = old.name.rpartition(".")[0]
    alike = [
        binding
        for binding in added
        if (binding.file, binding.kind, binding.signature) == (old.file, old.kind, old.signature)
        and binding.name.rpartition(".")[0] == owner
        and abs(binding.line - old.line) <= _FARTHEST_MOVE
    ]
    return min(alike, key=lambda b: (abs(b.line - old.line), abs(b.column - old.column)), default=None)


def _essence(signature: str) -> str:
    """Without spaces, and without the YAML comment that a dump of the first release has after some schemas."""
    return "".join(_COMMENT.sub("", signature).split())


def _finding(project: Project, at: DumpedBinding, rule: str, message: str) -> Finding:
    path = os.path.normpath(os.path.join(project.store.listing.main_root, at.file))
    # A dump may come from anywhere, and must not make us quote a file outside the workspace.
    if path not in project.store.stamps:
        return Finding(path, (0, 0), rule, message)
    offset = project.sources.lines(path).offset(max(at.line, 1) - 1, max(at.column, 1) - 1)
    return Finding(path, (offset, offset), rule, message)

"""The rules `removed-binding`, `changed-schema` and `changed-signature`, which compare with an earlier dump."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...patterns.expression import pattern
from ...providers import TRAITS
from ...providers.facts import Signature
from ...providers.signatures import read_python_signature
from ..db.jobs.job import Job
from ..features.dump import Dump, DumpedBinding, dump
from ..project import Project
from .findings import Finding
from .fit import by_position, calls_of, first_swapped, fits_any, misfit

_COMMENT = pattern(r"-> [^\#]*+ \K \# .*")  # `# hot`, after `(Tensor x) -> Tensor`
_WAYS_OF_USE = {"function": "called", "method": "called", "attribute": "read"}  # by the kind of binding
_FARTHEST_MOVE = 3  # lines between a binding and its new name; farther off, it is more likely another binding


class _Name(NamedTuple):
    dotted: str
    overload: str

    def __str__(self) -> str:
        return ".".join(part for part in self if part != "default").rstrip(".")


def changes(project: Project, earlier: Dump, rules: Collection[str]) -> Iterator[Finding]:
    before, now = _by_name(earlier), _by_name(dump(project, brief=True))
    added = [bindings[0] for name, bindings in now.items() if name not in before]
    reported: set[int] = set()  # a binding with several names is reported under the first
    for name, overloads in before.items():
        project.store.require(Job.BINDINGS)
        old = overloads[0]
        if id(old) in reported or _is_library_function(project, old):
            continue
        found = _changes(project, name, overloads, now[name]) if name in now else [_removal(project, name, old, added)]
        if finding := next((each for each in found if each.rule in rules), None):
            reported.add(id(old))
            yield finding


def _removal(project: Project, name: _Name, old: DumpedBinding, added: list[DumpedBinding]) -> Finding:
    if successor := _successor(old, added):
        return _finding(project, successor, "removed-binding", f"`{name}` was renamed to `{successor.name}`")
    return _finding(project, old, "removed-binding", f"`{name}` was removed")


def _changes(project: Project, name: _Name, before: list[DumpedBinding], now: list[DumpedBinding]) -> Iterator[Finding]:
    """The plainest first."""
    old, new = before[0], now[0]
    if len(now) < len(before):
        yield _finding(project, new, "removed-binding", f"`{name}` has {len(now)} of its {len(before)} overloads left")
    elif old.kind == "op" and old.signature and all(_essence(b.signature) != _essence(old.signature) for b in now):
        yield _finding(project, new, "changed-schema", f"`{name}` was `{old.signature}` and is `{new.signature}`")
    ways = [_WAYS_OF_USE.get(each.kind) for each in (old, new)]
    if all(ways) and ways[0] != ways[1]:
        yield _finding(project, new, "changed-signature", f"`{name}` was {ways[0]}, and is now {ways[1]}")
    if not all(each.takes for each in now):
        return
    texts = [text for each in now for text in each.takes]
    for text in (text for each in before for text in each.takes if text not in texts):
        if cause := _break(_signature(text), list(map(_signature, texts))):
            takes = " or ".join(f"`{each}`" for each in texts)
            yield _finding(project, new, "changed-signature", f"`{name}` took `{text}` and takes {takes}: {cause}")


def _signature(text: str) -> Signature:
    return read_python_signature(text.removeprefix("(").removesuffix(")"))


def _break(old: Signature, now: list[Signature]) -> str:
    """How a call that was right is now refused, or is taken in another sense."""
    for call in calls_of(old):
        if not fits_any(now, call) and (found := misfit(now[0], call)):
            return f"a call that {found.cause} is refused" if len(now) == 1 else "some calls fit none"
    swaps = [first_swapped(_keywords_in_order(old), _keywords_in_order(each)) for each in now]
    if all(swaps) and (swap := swaps[0]):
        return f"what was passed as `{swap[0]}` goes to `{swap[1]}`"
    return ""


def _keywords_in_order(signature: Signature) -> list[str]:
    """The name of a parameter that goes by position alone is no part of what callers see."""
    return [each.name if each.passing == "either" else "" for each in by_position(signature)]


def _is_library_function(project: Project, old: DumpedBinding) -> bool:
    """A dump has only those that Python uses, so one that is still defined has not been removed."""
    is_loaded = any(loader.convention == old.convention for loader in TRAITS.loaders)
    return is_loaded and bool(project.linker.symbols_named(old.name))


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
    if path not in project.store.files:
        return Finding(path, (0, 0), rule, message)
    offset = project.sources.offset(path, max(at.line, 1) - 1, max(at.column, 1) - 1)
    return Finding(path, (offset, offset), rule, message)

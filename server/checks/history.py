"""The rules `removed-binding` and `changed-schema`, which compare the tree with an earlier dump."""

import os
from collections import defaultdict
from collections.abc import Iterator

from ..features.dump import Dump, DumpedBinding, dump
from ..project import Project
from .findings import Finding

Key = tuple[str, str]


def changes(project: Project, earlier: Dump) -> Iterator[Finding]:
    before, now = _by_name(earlier), _by_name(dump(project, with_implementations=False, with_uses=False))
    new = [bindings[0] for key, bindings in now.items() if key not in before]
    reported: set[int] = set()
    for key, (old, *others) in before.items():
        name = ".".join(part for part in key if part != "default").rstrip(".")
        current = now.get(key, [])
        if id(old) in reported or (old.convention == "ctypes" and project.resolver.library.functions(old.name)):
            continue
        if not current:
            successor = _successor(old, new)
            change = f"was renamed to `{successor.name}`" if successor else "was removed"
            yield _finding(project, successor or old, "removed-binding", f"`{name}` {change}")
        elif len(current) <= len(others):
            yield _finding(
                project,
                current[0],
                "removed-binding",
                f"`{name}` has {len(current)} of its {len(others) + 1} overloads left",
            )
        elif old.kind == "op" and old.signature and all(_tight(b.signature) != _tight(old.signature) for b in current):
            yield _finding(
                project, current[0], "changed-schema", f"`{name}` was `{old.signature}` and is `{current[0].signature}`"
            )
        else:
            continue
        reported.add(id(old))


def _by_name(dumped: Dump) -> dict[Key, list[DumpedBinding]]:
    found: dict[Key, list[DumpedBinding]] = defaultdict(list)
    for binding in dumped.bindings:
        for name in (binding.name, *binding.aliases):
            found[name, binding.overload].append(binding)
    return dict(found)


def _successor(old: DumpedBinding, new: list[DumpedBinding]) -> DumpedBinding | None:
    """A new binding of the same owner and signature that stands where the old one did, give or take a few lines."""
    owner = old.name.rpartition(".")[0]
    alike = [
        binding
        for binding in new
        if (binding.file, binding.kind, binding.signature) == (old.file, old.kind, old.signature)
        and binding.name.rpartition(".")[0] == owner
        and abs(binding.line - old.line) <= 3
    ]
    return min(alike, key=lambda b: (abs(b.line - old.line), abs(b.column - old.column)), default=None)


def _tight(signature: str) -> str:
    return "".join(signature.split())


def _finding(project: Project, at: DumpedBinding, rule: str, message: str) -> Finding:
    path = os.path.normpath(os.path.join(next(iter(project.index.listing.roots)), at.file))
    # A dump may come from anywhere, and must not make us quote a file outside the workspace.
    offset = (
        project.sources.lines(path).offset(max(at.line, 1) - 1, max(at.column, 1) - 1)
        if path in project.index.stamps
        else 0
    )
    return Finding(path, (offset, offset), rule, message)

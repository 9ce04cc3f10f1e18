"""The rule `struct-mismatch`."""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.outline import Field
from ...providers.facts import Mirror
from ..features.mirrors import mirrors_in, originals_of
from ..project import Project
from .findings import Finding


class _Difference(NamedTuple):
    number: int  # of the class's field, or past the last
    message: str


def mismatched_structs(project: Project, path: str) -> Iterator[Finding]:
    """It is enough that one platform's struct fits."""
    for mirror in mirrors_in(project, path):
        originals, spans = originals_of(project, path, mirror), project.sources.own_facts(path).scanned.spans
        differences = [_difference(mirror, each.struct.fields) if each.struct.fields else None for each in originals]
        if differences and all(differences):
            number, message = next(filter(None, differences))
            mark = mirror.marks[number] if number < len(mirror.marks) else mirror.name.mark
            message += "; give both the same fields, in the same order"
            yield Finding(
                path, spans[mark.number], "struct-mismatch", message, originals[0].place._replace(label="the struct")
            )


def _difference(mirror: Mirror, native: tuple[Field, ...]) -> _Difference | None:
    """None also for a struct that only has its name. A field may have another name than in C."""
    own_names, names = ([_plain(each.name) for each in fields] for fields in (mirror.fields, native))
    if 2 * len(set(names).intersection(own_names)) < min(len(names), len(own_names)) or not mirror.fields:
        return None
    for number, (own, other) in enumerate(zip(mirror.fields, native, strict=False)):
        if own_names[number] != names[number] and (own_names[number] in names or names[number] in own_names):
            return _Difference(number, f"the struct has `{other.name}` where this class has `{own.name}`")
        if _differ(own, other):
            return _Difference(number, f"`{own.name}` is {_described(own)} here, and {_described(other)} in the struct")
    if len(mirror.fields) > len(native):
        return _Difference(len(native), f"the struct ends before `{mirror.fields[len(native)].name}`")
    if len(mirror.fields) < len(native) and mirror.is_allocated and native[len(mirror.fields)].count:
        return _Difference(
            len(mirror.fields), f"this class lacks `{native[len(mirror.fields)].name}`, which the struct has"
        )
    return None


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _differ(one: Field, other: Field) -> bool:
    sizes = one.size * one.count, other.size * other.count
    return all(sizes) and (sizes[0] != sizes[1] or one.is_floating != other.is_floating)


def _described(field: Field) -> str:
    return f"{field.size * field.count} bytes{' of floating point' if field.is_floating else ''}"

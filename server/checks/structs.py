"""The rule `struct-mismatch`."""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.names import folded
from ...patterns.outline import Field
from ...providers.facts import Mirror
from ..features.mirrors import mirrors_in, originals_of
from ..project import Project
from .findings import Finding

_SIZES_OF_ENUMS_AND_POINTERS = 4, 8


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
    own_names, names = ([folded(each.name) for each in fields] for fields in (mirror.fields, native))
    if 2 * len(set(names).intersection(own_names)) < min(len(names), len(own_names)) or not mirror.fields:
        return None
    by_name = dict(zip(names, native, strict=True))
    for number, (name, own) in enumerate(zip(own_names, mirror.fields, strict=True)):
        if name in by_name and _differ(own, by_name[name]):
            return _of_types(number, own, by_name[name])
    if _is_regrouped(mirror.fields, native):
        return None
    for number, (own, other) in enumerate(zip(mirror.fields, native, strict=False)):
        if own_names[number] != names[number] and (own_names[number] in names or names[number] in own_names):
            return _Difference(number, f"the struct has `{other.name}` where this class has `{own.name}`")
        if _differ(own, other):
            return _of_types(number, own, other)
    if len(mirror.fields) > len(native):
        return _Difference(len(native), f"the struct ends before `{mirror.fields[len(native)].name}`")
    if len(mirror.fields) < len(native) and mirror.is_allocated and native[len(mirror.fields)].count:
        return _Difference(
            len(mirror.fields), f"this class lacks `{native[len(mirror.fields)].name}`, which the struct has"
        )
    return None


def _of_types(number: int, own: Field, other: Field) -> _Difference:
    return _Difference(number, f"`{own.name}` is {_described(own)} here, and {_described(other)} in the struct")


def _is_regrouped(own: tuple[Field, ...], native: tuple[Field, ...]) -> bool:
    """They divide the same bytes otherwise, as with padding that is written out, or `x, y` for `position[2]`."""
    if len(own) == len(native):
        return False
    for unknown_size in _SIZES_OF_ENUMS_AND_POINTERS:
        (own_offsets, own_size), (offsets, size) = _layout(own, unknown_size), _layout(native, unknown_size)
        unshared = own_offsets.keys() - offsets.keys()
        if unshared and own_size == size and all(own_offsets.get(name, at) == at for name, at in offsets.items()):
            return True
    return False


def _layout(fields: tuple[Field, ...], unknown_size: int) -> tuple[dict[str, int], int]:
    """The offset of each field, and the size of the whole."""
    offsets, end, alignment = dict[str, int](), 0, 1
    for field in fields:
        size = field.size or unknown_size
        offset = offsets[folded(field.name)] = end + -end % size
        end, alignment = offset + size * max(field.count, 1), max(alignment, size)
    return offsets, end + -end % alignment


def _differ(one: Field, other: Field) -> bool:
    sizes = one.size * one.count, other.size * other.count
    return all(sizes) and (sizes[0] != sizes[1] or one.is_floating != other.is_floating)


def _described(field: Field) -> str:
    size = field.size * field.count
    return f"{size} byte{'s' * (size > 1)}{' of floating point' if field.is_floating else ''}"

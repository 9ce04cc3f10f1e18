"""A file that is included in the middle of a function may add anything to what that function fills.

void add_shelves(Module& m) {
#include "generated_shelves.inc"
}
"""

from collections.abc import Iterable, Iterator

from .facts import FILE_SCOPE, UNREADABLE, Binding, Fact, Term
from .files import NativeFile


def unseen_members(file: NativeFile, facts: Iterable[Fact]) -> Iterator[Binding]:
    """`facts` are all that the providers have found in the file."""
    including = {file.handles.function_at(at) for at in file.source.inner_includes} - {FILE_SCOPE}
    filled: dict[tuple[Term, int], str] = {}
    for fact in facts:
        if isinstance(fact, Binding) and fact.function in including:
            owners = (*fact.owners, fact.value) if fact.value else fact.owners
            filled |= {(owner, fact.function): fact.convention for owner in owners}
    for (owner, function), convention in filled.items():
        yield Binding(UNREADABLE, "function", convention, (owner,), function)

"""Whether all the members of a native module, class or registry are known."""

from ..linker.linker import Linker
from ..linker.owners import Owner
from .additions import Additions
from .gaps import Gaps
from .members import Members


class Certainty:
    """Valid as long as its linker is."""

    def __init__(self, linker: Linker, additions: Additions) -> None:
        self.members, self.additions = Members(linker), additions
        self._linker, self._gaps = linker, Gaps(linker)

    def knows(self, owner: Owner) -> bool:
        """It has members, and neither native code nor Python gives it others under names that we cannot read."""
        return not self.doubt(owner)

    def doubt(self, owner: Owner) -> str:
        """Why it is not known, if it is not."""
        spaces = [space for class_ in self._linker.lineage(owner) for space in self._linker.spaces(class_)]
        if gap := self._gaps.cause_in(spaces):
            return f"{self._linker.store.listing.relative(gap.path)} {gap.cause}"
        if not self.members.with_inherited(owner):
            return "none of its members is found"
        if not self.additions.filled_words().isdisjoint(self.words_for(owner)):
            return "Python code sets its attributes under computed names"
        return ""

    def words_for(self, owner: Owner) -> set[str]:
        """`Shelf` for the class `kiln._core.Shelf`."""
        return {name.rpartition(".")[2] for name in self._linker.names(owner)}

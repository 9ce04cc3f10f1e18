"""Whether all the members of a native module, class or registry are known."""

from ...providers.facts import Registry
from ..linker.links import Link
from ..linker.owners import Owner
from ..project import Project
from .additions import Additions
from .gaps import Gaps
from .members import Members
from .shared_registries import why_shared


class Certainty:
    """Valid as long as its linker is."""

    def __init__(self, project: Project, additions: Additions) -> None:
        self._project, self._linker, self._gaps = project, project.linker, Gaps(project.linker)
        self.members, self.additions = Members(project.linker), additions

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
        return why_shared(self._project, owner) if isinstance(owner, Registry) else ""

    def knows_constructors(self, class_: Owner, constructors: list[Link]) -> bool:
        """Whether these are all that it has. What is not seen of a class may take the place of its base's."""
        own = self._linker.spaces(class_)
        if all(link.owner in own for link in constructors):
            return not self._gaps.is_handed_away(own)
        return self._gaps.cause_in(own) is None

    def words_for(self, owner: Owner) -> set[str]:
        """`Shelf` for the class `kiln._core.Shelf`."""
        return {name.rpartition(".")[2] for name in self._linker.names(owner)}

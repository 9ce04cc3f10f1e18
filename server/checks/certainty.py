"""Whether all the members of a native module, class or registry are known."""

from ...patterns.names import ends_with
from ...providers.facts import Registry
from ..bindings.links import Link
from ..bindings.owners import Owner
from ..db.queries import Queries, query
from ..project import Project
from .additions import Additions
from .gaps import Gaps
from .members import Members
from .shared_registries import SharedRegistries


class Certainty(Queries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.db)
        self._linker, self._gaps, self._shared = project.linker, Gaps(project.linker), SharedRegistries(project)
        self.members, self.additions = Members(project.linker), Additions(project)

    def knows(self, owner: Owner) -> bool:
        """It has members, and neither native code nor Python gives it others under names that we cannot read."""
        return not self.doubt(owner)

    @query
    def doubt(self, owner: Owner) -> str:
        """Why it is not known, if it is not."""
        structure = self._linker.structure
        spaces = [space for class_ in structure.lineage(owner) for space in structure.spaces(class_)]
        if gap := self._gaps.cause_in(spaces):
            return gap
        if not self.members.has_any(spaces):
            return "none of its members is found"
        if owner not in structure.classes and self._linker.members(owner, "__getattr__"):
            return "it has a `__getattr__`"
        if any(map(self.additions.is_filled, sorted(self.words_for(owner)))):
            return "Python code sets its attributes under computed names"
        return self._shared.why_shared(owner) if isinstance(owner, Registry) else ""

    def may_add_unread_names(self, owner: Owner) -> bool:
        """In native code."""
        return bool(self._gaps.cause_in(self._linker.structure.spaces(owner)))

    def classes_of(self, link: Link) -> list[Owner]:
        """The classes that a bound name surely stands for.

        `PyModule_AddObject(m, "Shelf", &ShelfType)` binds the class. With `"EMPTY"` it may bind an object of it.
        """
        linker = self._linker
        classes = [value for value in linker.structure.values(link) if value in linker.structure.classes]
        titles = [
            each.fact.title.value for class_ in classes for each in linker.structure.classes[class_] if each.fact.title
        ]
        is_named_so = not titles or any(ends_with(title, link.name, ".") for title in titles)
        return classes if is_named_so or link.binding.kind == "class" else []

    def knows_constructors(self, class_: Owner, constructors: list[Link]) -> bool:
        """Whether these are all that it has. What is not seen of a class may take the place of its base's."""
        for spaces in map(self._linker.structure.spaces, self._linker.structure.lineage(class_)):
            if constructors[0].owner in spaces:
                return not self._gaps.is_handed_away(spaces)
            if self._gaps.cause_in(spaces):
                break
        return False

    def knows_overloads(self, owner: Owner) -> bool:
        return owner not in self._gaps.escaped()

    def knows_kernels(self, registry: Registry) -> bool:
        is_handed_away = self._gaps.is_handed_away(self._linker.structure.spaces(registry))
        return not (is_handed_away or self._shared.why_shared(registry))

    def words_for(self, owner: Owner) -> set[str]:
        """`Shelf` for the class `kiln._core.Shelf`."""
        return {name.rpartition(".")[2] for name in self._linker.structure.names(owner)}

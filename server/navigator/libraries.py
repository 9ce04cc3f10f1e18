"""Taking a question on into the installed packages, where the project has no answer."""

from collections.abc import Callable
from typing import Generic, Literal, NamedTuple, TypeVar

from ..db.inputs.store import Store
from ..db.queries import NotReady
from ..db.scopes import Scopes
from ..features import packages
from ..features.cursor import Subject
from ..features.external_modules import ExternalModules, called_into, external_modules
from ..features.packages import Needed
from ..features.pasted.clues import Pasted
from ..project import Project
from .presenter import Presenter
from .targets import Position, Target, why_unfound

T = TypeVar("T")


class Asking(NamedTuple, Generic[T]):
    """A question about a name."""

    answer: Callable[[Subject, Presenter], T]
    is_found: Callable[[T], bool] = bool
    needs_all_imported: bool = False  # as a search for uses does, which may be in any package or lead through it
    # When the packages that the project's own function calls into are read too
    reads_below: Literal["never", "if nothing is found", "always"] = "never"
    cannot_wait: bool = False  # what the project alone can say serves until the packages are read


class Libraries:
    def __init__(self, scopes: Scopes, project: Project, presenter: Callable[[Project], Presenter]) -> None:
        self._scopes, self._project, self._presenter = scopes, project, presenter
        self._projects: dict[Store, Project] = {}

    def about(self, target: Target, asking: Asking[T]) -> T:
        """The project is asked first, then the packages that the name leads into, and then all that it imports."""
        own = target
        if isinstance(target, Position):
            own = target._replace(path=self._scopes.project.workspace.listed_path(target.path))
            if needed := packages.needed_around(self._project, own.path):
                return self._in_packages(needed, target, asking, ExternalModules())
        show = self._presenter(self._project)
        subject = show.subject(own)
        if isinstance(target, Pasted) and not (subject.links or subject.places):
            return self._pasted_in_packages(target, asking)
        below = ExternalModules(called_into(self._project, subject) if asking.reads_below == "always" else ())
        if needed := packages.needed_along(self._project, subject.path, below):
            return self._in_packages(needed, target, asking, ExternalModules())
        if subject.links or subject.places:
            return asking.answer(subject, show)
        external = external_modules(self._project, subject, target if isinstance(target, str) else "")
        found = asking.answer(subject._replace(external_modules=external.sure), show)
        if asking.is_found(found):
            return found
        if asking.reads_below == "if nothing is found":
            external = external._replace(possible=(*external.possible, *called_into(self._project, subject)))
        needed = packages.needed_along(self._project, subject.path, external)
        try:
            return self._in_packages(needed, target, asking, external) if needed else found
        except NotReady:
            if found and asking.cannot_wait:
                return found
            raise

    def around(self, path: str) -> Project | None:
        """For a question about an installed package's own file."""
        needed = packages.needed_around(self._project, self._scopes.project.workspace.listed_path(path))
        return needed and self._with(packages.with_all_imported(self._project, needed))

    def having(self, modules: tuple[str, ...], path: str = "") -> Project | None:
        """With the installed packages that these are in. None if they are in no package that leads to native code."""
        needed = packages.needed_along(self._project, path, ExternalModules(modules))
        return needed and self._with(needed)

    def _pasted_in_packages(self, pasted: Pasted, asking: Asking[T]) -> T:
        """It may be of any package that the project imports."""
        installed = packages.installed_for(self._project)
        if needed := installed and packages.with_all_imported(self._project, Needed(installed, [], has_python=True)):
            show, subject = self._subject(needed, pasted, ExternalModules())
            if subject.links or subject.places:
                return asking.answer(subject, show)
        raise why_unfound(self._project, pasted)

    def _in_packages(self, needed: Needed, target: Target, asking: Asking[T], external: ExternalModules) -> T:
        if not asking.needs_all_imported:
            show, subject = self._subject(needed, target, external)
            # Any package may register a kernel for an op.
            if subject.links and not any(link.binding.kind == "op" for link in subject.links):
                return asking.answer(subject, show)
        show, subject = self._subject(packages.with_all_imported(self._project, needed), target, external)
        return asking.answer(subject, show)

    def _subject(self, needed: Needed, target: Target, external: ExternalModules) -> tuple[Presenter, Subject]:
        show = self._presenter(project := self._with(needed))
        if isinstance(target, Position):
            # Only this listing knows the libraries, one of which the path may lead into through a link.
            target = target._replace(path=project.store.listing.listed_path(target.path))
        return show, show.subject(target)._replace(external_modules=external.sure)

    def _with(self, needed: Needed) -> Project:
        libraries = packages.as_libraries(self._project, needed)
        store = self._scopes.with_libraries(libraries) if libraries else self._project.store
        known = {self._project.store: self._project, **self._projects}
        self._projects = {each: known.get(each) or Project(each) for each in self._scopes.stores}
        return self._projects[store]

"""The rule `missing-attribute`."""

from collections.abc import Iterable, Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ..bindings.links import Link
from ..bindings.owners import Owner, home_of
from ..project import Project
from ..python.resolver import sites, two_sided
from .certainty import Certainty
from .findings import Finding, did_you_mean
from .guards import is_expected_to_raise, is_guarded

_FIND_ATTRIBUTES = ("__getattr__", "__getattribute__")


class MissingAttributes:
    """An instance's class is certain only where the code has just made it: `Shelf().count`, or `shelf = Shelf()`.

    What a function returns, or what is annotated, may be of a subclass.
    """

    def __init__(self, project: Project, certainty: Certainty) -> None:
        self._project, self._resolver, self._linker = project, project.resolver, project.linker
        self._certainty = certainty

    def _may_have(self, classes: list[Owner], name: str) -> bool:
        if name.startswith("__") or self._linker.ownerless(name):
            return True
        members = self._certainty.members
        return any(members.is_built_in(class_, name) or self._linker.inherited(class_, name) for class_ in classes)

    def in_scope(self, path: str, scope: Scope) -> Iterator[Finding]:
        """A two-sided file also sees the members that Python does not, and is left to its compiler."""
        made: dict[nodes.Call, list[Owner]] = {}
        for site in () if two_sided.sees_internals(path) else scope.body.sites.values():
            if type(site) is nodes.Attribute and (calls := self._makers(path, site.value)):
                for call in calls:
                    if call not in made:
                        made[call] = self._made_by(path, call)
                classes = [class_ for call in calls for class_ in made[call]]
                if all(made[call] for call in calls) and (finding := self._judge(path, site, classes)):
                    yield finding

    def _makers(self, path: str, receiver: nodes.Expression) -> list[nodes.Call]:
        """The calls that give the receiver its value, or nothing if it may come from anywhere else."""
        values = [receiver]
        if isinstance(receiver, nodes.Name):
            # All its definitions count, since a loop or a closure may see a later one.
            reach = self._resolver.definitions(path, receiver.name, receiver.at)
            values = [each.value for each in reach.scope.body.definitions.get(receiver.name, ())]
        calls = [value for value in values if isinstance(value, nodes.Call)]
        return calls if len(calls) == len(values) else []

    def _made_by(self, path: str, call: nodes.Call) -> list[Owner]:
        callee = call.function
        if not isinstance(callee, nodes.Name | nodes.Attribute):
            return []
        if isinstance(callee, nodes.Attribute) and not self._linker.named(callee.name):
            return []
        natives = sites.sure_bindings(self._resolver, path, callee)
        return self._closed_classes(link for value in natives for link in value.links)

    def _closed_classes(self, links: Iterable[Link]) -> list[Owner]:
        """The classes that these bindings stand for, if their instances have just the attributes that are bound."""
        classes: list[Owner] = []
        for link in links:
            own = self._certainty.classes_of(link)
            if not own or not all(map(self._is_closed, own)):
                return []
            classes += own
        return classes

    def _is_closed(self, class_: Owner) -> bool:
        linker = self._linker
        is_open = any(
            each.fact.is_open
            for base in linker.structure.lineage(class_)
            for each in linker.structure.classes.get(base, ())
        )
        finds_any = any(linker.inherited(class_, name) for name in _FIND_ATTRIBUTES)
        return not (is_open or finds_any) and self._certainty.knows(class_)

    def _judge(self, path: str, site: nodes.Attribute, classes: list[Owner]) -> Finding | None:
        linker, name, additions = self._linker, site.name, self._certainty.additions
        if self._may_have(classes, name):
            return None
        # The class's own file may bind it in a way that is not read.
        if any(f'"{name}"' in self._project.sources.text(home_of(each)) for each in classes if home_of(each)):
            return None
        if is_guarded(self._resolver, path, site.at) or is_expected_to_raise(self._resolver, path, site.at):
            return None
        if any(additions.may_add(name, each) or additions.may_replace(_FIND_ATTRIBUTES[0], each) for each in classes):
            return None
        class_ = classes[0]
        title, nearest = next(iter(linker.structure.names(class_)), "?"), self._certainty.members.nearest(class_, name)
        message = f"this is a `{title}`, which has no binding `{name}`{did_you_mean(nearest)}"
        other_side = next(
            (self._project.place(link, "the class") for link in linker.structure.standing_for.get(class_, ())), None
        )
        return Finding(path, (site.at, site.at + len(name)), "missing-attribute", message, other_side, nearest)

"""The rule `call-mismatch`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...patterns.python import nodes
from ...patterns.python.nodes import Arguments
from ...patterns.python.scopes import Scope
from ...patterns.python.specials import CONSTRUCTORS
from ..bindings.links import Link
from ..bindings.owners import Owner
from ..features.overrides import native_overrides, python_overrides
from ..project import Project
from ..python.resolver import sites
from ..python.resolver.attributes import attribute, lineage
from ..python.resolver.values import External, Instance, Native, NativeObject, PythonClass, Super, Unsure
from .branches import on_native_branch
from .certainty import Certainty
from .findings import Finding, did_you_mean, nearest_to
from .fit import by_keyword, by_position, misfit
from .guards import may_be_wrong
from .overloads import Overload, Overloads
from .silencing import is_known_to_misfit
from .type_lists import mismatched_type_lists


class _Distance(NamedTuple):
    """Of a call from an overload. The least is the one that was most likely meant."""

    unknown_keywords: int
    missing_or_extra: int  # arguments


class MismatchedCalls:
    def __init__(self, project: Project, overloads: Overloads, certainty: Certainty) -> None:
        self._project, self._resolver, self._linker = project, project.resolver, project.linker
        self._overloads, self._certainty = overloads, certainty

    def in_scope(self, path: str, scope: Scope) -> Iterator[Finding]:
        yield from filter(None, (self._of_call(path, call) for call in scope.body.calls.values()))
        yield from mismatched_type_lists(self._project, self._overloads, path, scope)

    def _of_call(self, path: str, call: nodes.Call) -> Finding | None:
        callee, arguments = call.function, nodes.arguments_of(call)
        if arguments is None or not isinstance(callee, nodes.Name | nodes.Attribute):
            return None
        if isinstance(callee, nodes.Attribute) and not self._may_be_bound(callee):
            return None
        natives = sites.sure_bindings(self._resolver, path, callee) or on_native_branch(self._resolver, path, callee)
        links = list(dict.fromkeys(link for value in natives for link in value.links))
        if not links or any(link.is_internal for link in links):
            return None
        readings = [arguments, *self._other_readings(path, callee, natives, arguments)]
        for group in self._overload_groups(links):
            if self._overloads.refuse(group, readings) and not self._is_excused(path, callee, group, readings):
                finding = self._finding(path, call, callee, self._overloads.of(group), arguments)
                return None if is_known_to_misfit(self._project, path, (callee.at, finding.span[1])) else finding
        return None

    def _may_be_bound(self, callee: nodes.Attribute) -> bool:
        """`kiln.fire`, or the overload in `kiln.fire.default`. This spares most calls in a file their resolving."""
        names = callee.name, nodes.last_name(callee.value)
        return any(map(self._linker.named_anywhere, filter(None, names))) or bool(self._linker.symbols_named(names[0]))

    def _overload_groups(self, links: list[Link]) -> list[list[Link]]:
        """The overloads of a function. A class has two such groups, since both its constructors get the arguments."""
        classes = [class_ for link in links for class_ in self._certainty.classes_of(link)]
        if not classes:
            return [links]
        groups = ([self._known_constructors(class_, name) for class_ in classes] for name in CONSTRUCTORS)
        return [[link for own in group for link in own] for group in groups if all(group)]

    def _known_constructors(self, class_: Owner, name: str) -> list[Link]:
        links = self._linker.inherited(class_, name)
        return links if links and self._certainty.knows_constructors(class_, links) else []

    def _other_readings(
        self, path: str, callee: nodes.Expression, natives: list[Native], arguments: Arguments
    ) -> Iterator[Arguments]:
        """`Shelf.size(shelf)` passes `self` too, and a function that a Python class holds may be given it."""
        for value in natives:
            link = value.links[0]
            kind = self._linker.kind(link)
            is_unbound = link.name == "__new__" or not (isinstance(value.receiver, Instance) or _is_static(value.links))
            if kind == "method" and is_unbound and arguments.count:
                yield Arguments(arguments.count - 1, arguments.keywords)
            elif kind == "method" and is_unbound and "self" in arguments.keywords:
                yield Arguments(0, tuple(each for each in arguments.keywords if each != "self"))
            elif kind == "function" and value.receiver is None and self._is_held_by_instance(path, callee):
                yield Arguments(arguments.count + 1, arguments.keywords)

    def _is_held_by_instance(self, path: str, callee: nodes.Expression) -> bool:
        if not isinstance(callee, nodes.Attribute):
            return False
        instances = (each for each in self._resolver.evaluate(path, callee.value) if isinstance(each, Instance))
        return any(Native in map(type, attribute(self._resolver, each, callee.name)) for each in instances)

    def _is_excused(
        self, path: str, callee: nodes.Name | nodes.Attribute, links: list[Link], readings: list[Arguments]
    ) -> bool:
        if may_be_wrong(self._resolver, path, callee.at) or not self._overloads.are_all(links):
            return True
        if isinstance(callee, nodes.Attribute) and self._may_be_hidden(path, callee, links[0]):
            return True
        # What is declared as a class may be an instance of any subclass.
        if callee.name != links[0].name or callee.name in CONSTRUCTORS:
            return False
        overrides = native_overrides(self._project, links)
        is_taken_by_subclass = any(not self._overloads.refuse([each], readings) for each in overrides)
        return is_taken_by_subclass or any(python_overrides(self._project, links))

    def _may_be_hidden(self, path: str, method: nodes.Attribute, link: Link) -> bool:
        """Whether a class that Python asks first may have the method, without our seeing it."""
        for receiver in self._resolver.evaluate(path, method.value):
            class_ = receiver.of if isinstance(receiver, Instance | Super) else receiver
            for entry in lineage(self._resolver, class_) if isinstance(class_, PythonClass) else ():
                if isinstance(entry, NativeObject) and link in self._linker.inherited(entry.owner, link.name):
                    break
                is_decorated = isinstance(entry, PythonClass) and bool(self._resolver.scope(entry).decorators)
                if isinstance(entry, Unsure | External) or (is_decorated and link.name in CONSTRUCTORS):
                    return True
        return False

    def _finding(
        self,
        path: str,
        call: nodes.Call,
        callee: nodes.Name | nodes.Attribute,
        overloads: list[Overload],
        arguments: Arguments,
    ) -> Finding:
        def distance(overload: Overload) -> _Distance:
            unknown = set(arguments.keywords) - by_keyword(overload.signature).keys()
            surplus = len(by_position(overload.signature)) - arguments.count - len(arguments.keywords)
            return _Distance(unknown_keywords=len(unknown), missing_or_extra=abs(surplus))

        nearest = min(overloads, key=distance)
        found = misfit(nearest.signature, arguments)
        assert found is not None
        span, replacement = (callee.at, callee.at + len(callee.name)), ""
        if found.keyword:
            at = call.keywords_at[arguments.keywords.index(found.keyword)]
            span = at, at + len(found.keyword)
            replacement = nearest_to(found.keyword, by_keyword(nearest.signature).keys() - set(arguments.keywords))
        message = f"this call {found.cause}, and {self._overloads.described(overloads, nearest)}"
        message += did_you_mean(replacement)
        return Finding(path, span, "call-mismatch", message, self._overloads.place(nearest), replacement)


def _is_static(links: Iterable[Link]) -> bool:
    return all(link.binding.signature and link.binding.signature.is_static for link in links)

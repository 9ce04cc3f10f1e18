"""What a stub declares: the members of a module, as a tree."""

import keyword
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...patterns.python.specials import is_special
from ...providers.facts import Host
from ..bindings.links import Link
from ..bindings.owners import Owner
from ..checks.certainty import Certainty
from ..project import Project
from ..python.resolver import two_sided
from ..python.resolver.values import NativeObject

# The other special names that are no functions are Python's own business, as `__doc__` and `__slots__` are.
_SPECIAL_VALUES = ("__version__", "__array_interface__", "__array_priority__", "__match_args__")
_DEEPEST = 6  # classes and submodules inside one another; a module may hold itself

Form = Literal["module", "class", "alias", "function", "attribute", "variable"]


class Member(NamedTuple):
    """An `alias` is a second name for a class. The `owners` are what a module, a class or an alias stands for."""

    name: str
    form: Form
    links: tuple[Link, ...]  # a function's overloads, or one for each platform
    owners: tuple[Owner, ...] = ()
    members: tuple["Member", ...] = ()
    is_hidden: bool = False  # a class that its module does not have, though it hands out instances


class Contents:
    def __init__(self, project: Project, certainty: Certainty) -> None:
        self._project, self._linker, self._certainty = project, project.linker, certainty
        self._structure = project.linker.structure
        self._declared: set[Owner] = set()

    def of_module(self, owners: tuple[Owner, ...]) -> tuple[Member, ...]:
        """Its members, and the classes of its files that it is not seen to export.

        Those are hidden, unless the module may add names that cannot be read.
        """
        members = {each.name: each for each in self._of(owners, 0)}
        may_have_them = any(map(self._certainty.may_add_unread_names, owners))
        for name, links in sorted(self._structure.unexported.items()):
            own = (link for link in links if self._is_in_files_of(link, owners) and self._is_undeclared(link))
            if (found := tuple(own)) and name.isidentifier() and not keyword.iskeyword(name):
                class_ = self._member(found, 0)
                class_ = class_ if may_have_them and name not in members else _hidden(class_)
                members.setdefault(class_.name, class_)
        return tuple(members.values())

    def _of(self, owners: tuple[Owner, ...], depth: int) -> tuple[Member, ...]:
        """In the order of the source. A class is declared where it is first met, and is an alias after that."""
        self._declared.update(owners)
        named = sorted(self._links_by_name(owners), key=lambda links: self._place(links[0]))
        # Of a class's names, the one that it gives itself declares it.
        members = {links[0].name: self._member(links, depth) for links in sorted(named, key=self._is_second_name)}
        found = (members[links[0].name] for links in named)
        return tuple(each for each in found if each.form == "function" or _is_of_interest(each.name))

    def _links_by_name(self, owners: tuple[Owner, ...]) -> Iterator[tuple[Link, ...]]:
        linker = self._linker
        for name in sorted({name for owner in owners for name in linker.names_in(owner)}):
            found = (link for owner in owners for link in linker.members(owner, name))
            links = [link for link in found if link not in self._structure.unexported.get(name, ())]
            if (
                links
                and name.isidentifier()
                and not keyword.iskeyword(name)
                and not self._is_enumerator_outside(links[0])
            ):
                is_attribute = links[0].binding.kind == "attribute"  # whose setter may be a binding of its own
                yield tuple(dict.fromkeys((*linker.preferred(links), *(links if is_attribute else ()))))

    def _member(self, links: tuple[Link, ...], depth: int) -> Member:
        first, kinds = links[0], set(map(self._linker.kind, links))
        if kinds <= {"function", "method", "op"} and not first.binding.object_type:
            return Member(first.name, "function", links)
        if kinds == {"attribute"}:
            return Member(first.name, "attribute", links)
        owners = tuple(dict.fromkeys(owner for link in links for owner in self._owners_named_by(link)))
        if not owners or depth > _DEEPEST:
            return Member(first.name, "variable", links)
        if self._declared.issuperset(owners) or first.binding.value is None:
            return Member(first.name, "variable" if kinds == {"module"} else "alias", links, owners)
        member = Member(
            first.name, "module" if kinds == {"module"} else "class", links, owners, self._of(owners, depth + 1)
        )
        is_hidden = any(each.fact.is_hidden for owner in owners for each in self._structure.classes.get(owner, ()))
        return _hidden(member) if is_hidden else member

    def _owners_named_by(self, link: Link) -> list[Owner]:
        if two_sided.holds_value(link):
            held = two_sided.result(self._project.resolver, link, None)
            return [each.owner for each in held if isinstance(each, NativeObject) and len(held) == 1]
        values = self._structure.values(link)
        if self._linker.kind(link) == "module":
            return [each for each in values if link.binding.kind == "module" or self._structure.is_submodule(each)]
        # `make_shelf` may be the only name of the type `Shelf`. `EMPTY` is an instance.
        is_only_name = all(
            each.name == link.name for value in values for each in self._structure.standing_for.get(value, ())
        )
        classes = [each for each in values if each in self._structure.classes]
        return classes if is_only_name and not link.name.isupper() else self._certainty.classes_of(link)

    def _is_in_files_of(self, link: Link, modules: tuple[Owner, ...]) -> bool:
        return not set(modules).isdisjoint(self._structure.terms.owners(Host(), link.file, ()))

    def _is_undeclared(self, class_: Link) -> bool:
        return self._declared.isdisjoint(self._structure.values(class_))

    def _is_enumerator_outside(self, link: Link) -> bool:
        """Only some versions of the compiler put one into the module too."""
        return link.is_read_as_python and len(link.binding.owners) > 1 and link.owner not in self._structure.classes

    def _is_second_name(self, links: tuple[Link, ...]) -> bool:
        return not any(map(self._certainty.classes_of, links))

    def _place(self, link: Link) -> tuple[str, int, str]:
        return self._linker.store.listing.relative(link.path), self._linker.span(link)[0], link.name


def _hidden(class_: Member) -> Member:
    return class_._replace(name=f"_{class_.name.lstrip('_')}", is_hidden=True)


def _is_of_interest(name: str) -> bool:
    return not is_special(name) or name in _SPECIAL_VALUES

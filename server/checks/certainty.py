"""Whether all the members of a native module, class or namespace are known."""

import difflib
from collections import defaultdict
from functools import cached_property

from ...patterns.expression import occurrences, pattern
from ...patterns.python import nodes
from ...providers.facts import Binding, Handover, Implementation, Ownership, Routine
from ..index.store import COMPUTED, WITH_VALUE
from ..index.terms import Owner
from ..paths import STUBS, best, is_test, nearness
from ..project import Project
from ..resolver.imports import WELL_KNOWN
from ..resolver.values import External, Module, Namespace, Native, Unsure
from ..workspace.scan import Job

_ASSIGNED = pattern(r"(?: , [ ]*+ \w++ \. [\w.]++ )*+ \s*+ (?: :[^=\n]*+ )? =(?!=)")
_NAMED_BY_STRING = pattern(r"""(?r) (?: attr\( (?P<holder> [^\n(]* ) , \s* | __dict__\[ ) ['"]""")
_SETS_ATTRIBUTES = pattern(r"setattr \( \s*+ (?: \w++\. )*+ (\w++) \s*+ , \s*+ [^\s'\"]")
_SOME_CLASS = pattern(r"(?i) \w*? (?: cls | class_? | klass | type_? )")
_CLASS_AS_ITEM = pattern(r"[(\[,] \s*+ (?: \w++\. )*+ ([A-Z]\w*+) (?= \s*+ [,)\]] )")
_FILLS_DICT = pattern(r"""\.__dict__ (?: \.update | \[ [^'"] ) (?<= \b (\w+) \.__dict__ (?: \.update | \[. ) )""")

OF_EVERY_CLASS = frozenset((*dir(type), "name", "value", "args"))  # the last are an enum's and an exception's


class Certainty:
    def __init__(self, project: Project) -> None:
        self._project, self._linker, self._index = project, project.linker, project.index

    def knows(self, owner: Owner) -> bool:
        """No names are computed, no table is lost, and it is not handed to code that is not here."""
        spaces = [space for class_ in self._linker.lineage(owner) for space in self._linker.spaces(class_)]
        named = {name.rpartition(".")[2] for name in self._linker.names(owner)}
        return (
            self._open.isdisjoint(spaces)
            and any(space in self.members for space in spaces)
            and self.filled_in_python.isdisjoint(named)
        )

    def is_added_in_python(self, name: str, owner: Owner) -> bool:
        """Whether any Python code may put this name on the owner, or asks for it by a string."""
        is_class = owner in self._linker.classes
        for path in self._index.mentioners(name):
            text = self._project.sources.text(path) if not path.endswith(STUBS) else ""
            for at in occurrences(text, name):
                before = text[max(0, at - 80) : at]
                if (
                    before.endswith(".")
                    and _ASSIGNED.match(text, at + len(name))
                    and (is_class or self._sets_module(path, at))
                ):
                    return True
                if (asked := _NAMED_BY_STRING.match(before)) and asked["holder"] not in WELL_KNOWN:
                    return True
        return is_class and self._is_in_extending_class(name, owner)

    def members_of(self, owner: Owner) -> set[str]:
        spaces = (space for class_ in self._linker.lineage(owner) for space in self._linker.spaces(class_))
        return {name for space in spaces for name in self.members.get(space, ())}

    def suggestion(self, owner: Owner, name: str) -> str:
        """The end of a message about a missing name."""
        nearest = difflib.get_close_matches(name, sorted(self.members_of(owner)), 1, 0.7)
        return f"; did you mean `{nearest[0]}`?" if nearest else ""

    @cached_property
    def members(self) -> dict[Owner, set[str]]:
        found: dict[Owner, set[str]] = defaultdict(set)
        for link in self._linker.all_links():
            if link.owner:
                found[link.owner].add(link.name)
        return dict(found)

    @cached_property
    def has_kernels(self) -> set[str]:
        """The registries in which native code registers any kernel."""
        names = self._index.names(Implementation, Job.BINDINGS)
        return {fact.registry for name in names for _, fact in self._index.find(Implementation, name)}

    @cached_property
    def computes_kernels(self) -> set[str]:
        """The registries in which some kernel is registered under a name that could not be read."""
        return {fact.registry for _, fact in self._index.find_anywhere(Implementation, COMPUTED)}

    def _sets_module(self, path: str, at: int) -> bool:
        """Whether the attribute that is assigned at `at` may be a module's, and is no instance's or parameter's."""
        resolver = self._project.resolver
        site = resolver.chain(path, at)[-1].body.sites.get(at)
        holders = resolver.evaluate(path, site.value) if isinstance(site, nodes.Attribute) else ()
        return any(isinstance(v, Module | Native | Namespace | External) or v is Unsure.MISSING for v in holders)

    def _is_in_extending_class(self, name: str, class_: Owner) -> bool:
        """`@augments(Pdf) class More:` adds its members, and those of its bases, to `Pdf`."""
        titles = [title for base in self._linker.lineage(class_) for title in self._linker.titles(base)]
        for path in {path for title in titles for path in self._index.mentioners(title) if not path.endswith(STUBS)}:
            text = self._project.sources.text(path)
            for at in (
                at for title in titles for at in occurrences(text, title) if text[text.rfind("\n", 0, at) + 1] == "@"
            ):
                decorated = next(
                    (child for child in self._project.resolver.chain(path, at)[-1].body.children if child.at > at), None
                )
                if decorated and decorated.kind == "class" and (decorated.bases or name in decorated.body.definitions):
                    return True
        return False

    def _modules_near(self, path: str) -> list[Owner]:
        """The modules that an addition with no known name and no known owner is most likely made to."""
        modules = (f for f in self._index.find(Binding, WITH_VALUE) if f[1].kind == "module" and not f[1].owners)
        nearest = best(modules, lambda found: nearness(found[0], path))
        return [owner for file, module in nearest for owner in self._linker.terms.owners(module.value, file, ())]

    @cached_property
    def filled_in_python(self) -> set[str]:
        """The words for objects that Python gives attributes with computed names, itself or through a parameter."""
        found = set[str]()
        for word, way in (("setattr", _SETS_ATTRIBUTES), ("__dict__", _FILLS_DICT)):
            for path in self._index.mentioners(word):
                text = self._project.sources.text(path)
                filled = way.findall(text)
                found.update(filled)
                if any(map(_SOME_CLASS.fullmatch, filled)) and not is_test(self._index.listing.relative(path)):
                    found.update(_CLASS_AS_ITEM.findall(text))
        return found

    @cached_property
    def _open(self) -> set[Owner]:
        terms, found = self._linker.terms, set[Owner]()
        for path, binding in self._index.find_anywhere(Binding, COMPUTED):
            for frame in terms.frames(path, binding.function):
                if not terms.labels(binding.name, path, frame):
                    owners = [owner for term in binding.owners for owner in terms.owners(term, path, frame)]
                    is_lost = binding.kind == "constant" and not (owners or binding.needs_owner)
                    found.update(self._modules_near(path) if is_lost else owners)
        for path, ownership in self._index.find(Ownership):
            for frame in terms.frames(path, ownership.function):
                if not terms.owners(ownership.part, path, frame):
                    found.update(terms.owners(ownership.whole, path, frame))
        for callee in self._index.names(Handover, Job.BINDINGS):
            # A function that is defined here, and that no `Routine` is made of, does nothing with its handle.
            is_harmless = callee == "setattr" or (
                self._index.definers(callee) and not self._index.find(Routine, callee)
            )
            for path, call in self._index.find(Handover, callee) if not is_harmless else ():
                for frame in terms.frames(path, call.function) if not terms.callees(path, call, ()) else ():
                    found.update(owner for term in call.arguments for owner in terms.owners(term, path, frame))
        for class_, facts in self._linker.classes.items():
            bases = (
                (path, base, frame) for path, fact, frame in facts for base in fact.bases if not isinstance(base, str)
            )
            if any(not terms.owners(base, path, frame) for path, base, frame in bases):
                found.add(class_)
        return found

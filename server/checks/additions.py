"""The members that Python code may add to a native module or class."""

from collections.abc import Collection

from ...patterns.expression import occurrences, pattern
from ...patterns.languages import STUBS
from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ..bindings.owners import Owner
from ..db.queries import file_query
from ..db.stored import StoredQueries, stored
from ..project import Project
from ..python.resolver import natives
from ..python.resolver.imports import WELL_KNOWN
from ..python.resolver.values import External, Module, Namespace, Native, NativeObject, Unsure, Values

# What follows `core.cool` in `core.cool = f`, `core.cool: int = 1` and `core.cool, core.dry = 1, 2`
_ASSIGNED = pattern(r"(?: , [ ]*+ \w++ \. [\w.]++ )*+ \s*+ (?: :[^=\n]*+ )? =(?!=)")
# Backwards from `cool` in `hasattr(core, "cool")` and `core.__dict__["cool"]`
_NAMED_BY_STRING = pattern(r"""(?r) (?: attr\( (?P<receiver> [^\n(]* ) , \s* | __dict__\[ ) ['"]""")
# `core` in `setattr(kiln.core, name, f)`
_SETS_ATTRIBUTES = pattern(r"setattr \( \s*+ (?: \w++\. )*+ (\w++) \s*+ , \s*+ [^\s'\"]")
# `core` in `core.__dict__.update(more)` and `core.__dict__[name]`
_FILLS_DICT = pattern(r"""\.__dict__ (?: \.update | \[ [^'"] ) (?<= \b (\w+) \.__dict__ (?: \.update | \[. ) )""")
# `cls`, `klass`, `node_type`
_SOME_CLASS = pattern(r"(?i) \w*? (?: cls | class_? | klass | type_? )")
# `Shelf` in `fill(core.Shelf, name)` and `[Shelf, Oven]`
_CLASS_AS_ITEM = pattern(r"[(\[,] \s*+ (?: \w++\. )*+ ([A-Z]\w*+) (?= \s*+ [,)\]] )")

_WAYS_TO_FILL = {"setattr": _SETS_ATTRIBUTES, "__dict__": _FILLS_DICT}  # each by a word that its files hold
_LONGEST_LEAD = 80  # characters from `hasattr(` to its string, which stand on one line


class Additions(StoredQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.storage)
        self._project, self._sources, self._python_index = project, project.sources, project.store.python_index

    @stored(bool)
    def is_filled(self, word: str) -> bool:
        """Whether an object of this name may get any attribute at all, as `core` does in `setattr(core, name, f)`."""
        return word in self._filled_words()

    def may_add(self, name: str, owner: Owner) -> bool:
        """Whether any Python code may put this name on the owner, or asks for it by a string."""
        is_class = owner in self._project.linker.structure.classes
        for path in self._sources_with(name):
            if self._names_by_string(path, name):
                return True
            if any(is_class or self._may_be_of_module(path, at) for at in self._assignments(path, name)):
                return True
        return is_class and self._is_in_extending_class(name, owner)

    def may_replace(self, name: str, owner: Owner) -> bool:
        """Whether Python code may put something else in the place of a binding, as `Shelf.size = size_of` does."""
        structure = self._project.linker.structure
        wholes = structure.wholes(owner)
        for path in self._sources_with(name):
            if any(self._may_be_of(wholes, path, at) for at in self._assignments(path, name, on_self_too=False)):
                return True
        return any(self._is_in_extending_class(name, whole) for whole in wholes if whole in structure.classes)

    @stored(dict[str, None])
    def _filled_words(self) -> dict[str, None]:
        files = ((path, word) for word in _WAYS_TO_FILL for path in self._python_index.mentioners(word))
        return dict.fromkeys(sorted({name for path, word in files for name in self._filled_in(path, word)}))

    @file_query
    def _filled_in(self, path: str, word: str) -> list[str]:
        text = self._sources.text(path)
        filled = set[str](_WAYS_TO_FILL[word].findall(text))
        # After `setattr(cls, name, f)`, any class that the file passes or lists may be that `cls`.
        if any(map(_SOME_CLASS.fullmatch, filled)) and not self._project.store.listing.is_test(path):
            filled.update(_CLASS_AS_ITEM.findall(text))
        return sorted(filled)

    @file_query
    def _names_by_string(self, path: str, name: str) -> bool:
        text = self._sources.text(path)
        return any(_is_named_by_string(text, at) for at in occurrences(text, name))

    def _assignments(self, path: str, name: str, on_self_too: bool = True) -> list[int]:
        """The offsets at which an attribute of this name is assigned."""
        has_any = self._has_assignments(path, name, on_self_too)
        return _assignments_in(self._sources.text(path), name, on_self_too) if has_any else []

    @file_query
    def _has_assignments(self, path: str, name: str, on_self_too: bool) -> bool:
        return bool(_assignments_in(self._sources.text(path), name, on_self_too))

    def _sources_with(self, word: str) -> list[str]:
        return [path for path in self._python_index.mentioners(word) if not path.endswith(STUBS)]

    def _may_be_of_module(self, path: str, at: int) -> bool:
        """Whether the attribute at `at` may be a module's, unlike that in `def f(oven): oven.cool = True`."""
        receivers = self._receivers(path, at)
        return Unsure.MISSING in receivers or any(
            isinstance(h, Module | Native | Namespace | External) for h in receivers
        )

    def _may_be_of(self, owners: Collection[Owner], path: str, at: int) -> bool:
        """Whether the attribute at `at` may be that of one of these modules or classes."""
        resolver = self._project.resolver
        for receiver in natives.opened(resolver, self._receivers(path, at)):
            if isinstance(receiver, NativeObject) and receiver.owner in owners:
                return True
            if isinstance(receiver, Module) and any(
                each in owners for each in natives.behind_module(resolver, receiver)
            ):
                return True
        return False

    def _receivers(self, path: str, at: int) -> Values:
        """What `core` may be in `core.cool`, where `cool` is at `at`."""
        resolver = self._project.resolver
        site = resolver.chain(path, at)[-1].body.sites.get(at)
        return resolver.evaluate(path, site.value) if isinstance(site, nodes.Attribute) else ()

    def _is_in_extending_class(self, name: str, class_: Owner) -> bool:
        """`@augments(Pdf) class More:` adds its members, and those of its bases, to `Pdf`."""
        linker = self._project.linker
        titles = [title for base in linker.structure.lineage(class_) for title in linker.structure.titles(base)]
        for title in titles:
            for path in self._sources_with(title):
                if any(each.bases or name in each.body.definitions for each in self._decorated_with(path, title)):
                    return True
        return False

    def _decorated_with(self, path: str, word: str) -> list[Scope]:
        """The classes at the top of a file that have the word in a decorator."""
        found: list[Scope] = []
        for at in _in_decorators(self._sources.text(path), word) if self._has_decorator(path, word) else ():
            children = self._sources.chain(path, at)[-1].body.children
            decorated = next((child for child in children if child.at > at), None)
            if decorated and decorated.kind == "class":
                found.append(decorated)
        return found

    @file_query
    def _has_decorator(self, path: str, word: str) -> bool:
        return bool(_in_decorators(self._sources.text(path), word))


def _in_decorators(text: str, word: str) -> list[int]:
    return [at for at in occurrences(text, word) if text[text.rfind("\n", 0, at) + 1] == "@"]


def _assignments_in(text: str, name: str, on_self_too: bool) -> list[int]:
    """`cool` in `core.cool = print`"""
    attributes = (at for at in occurrences(text, name) if text.endswith(".", 0, at))
    assigned = (at for at in attributes if _ASSIGNED.match(text, at + len(name)))
    return [at for at in assigned if on_self_too or not text.endswith("self.", 0, at)]


def _is_named_by_string(text: str, at: int) -> bool:
    """`cool` in `hasattr(core, "cool")`, and not in `hasattr(os, "cool")`."""
    asked = _NAMED_BY_STRING.match(text[max(0, at - _LONGEST_LEAD) : at])
    return asked is not None and asked["receiver"] not in WELL_KNOWN

"""The names in Python code and in stubs that change with a binding's."""

from collections.abc import Container

from ....patterns.expression import pattern
from ....patterns.languages import STUBS
from ....patterns.python import nodes
from ....patterns.python.scopes import Definition, Scope
from ...python.resolver import imports, sites, two_sided
from ...python.resolver.values import Values, known
from . import collisions
from .changes import Change, Part
from .rename import Rename
from .stars import check_stars, values_of_all
from .words import before

_QUOTES = ('"', "'")
# Backwards from a name in `global heat, fire`
_DECLARATION = pattern(
    r"(?r) (?: \A | [\n;:] ) [ \t]* (?P<keyword> global | nonlocal ) [ \t]+ (?: \w+ [ \t]* , [ \t]* )*"
)
_DOTTED_STRING = pattern(r"""(?r) ["'] (?P<name> \w+ (?: \. \w+ )+ )""")  # backwards from its last letter


class PythonSide:
    """A variable that has the binding's name changes with it if it is an import, or is a module's or a class's.

    It then changes everywhere in its scope, also where it is given a fallback. A function's own variable stays.
    A scope is known by its `start`, since a file's scopes are made anew if memory has dropped them meanwhile.
    """

    def __init__(self, rename: Rename) -> None:
        self._rename, self._project, self._resolver, self._names = rename, rename.project, rename.resolver, rename.names
        self._plan = Part([], [])
        self._imports: dict[tuple[str, int], set[int]] = {}
        self._exports: dict[tuple[str, int], set[int]] = {}
        self._changes_class = False  # whether a variable of some class in Python is renamed

    def plan(self) -> Part:
        files = self._project.store.python_index.mentioners(self._names.old)
        renamed = {path: self._scopes_with_variable(path) for path in files}
        self._changes_class = any(
            scope.kind == "class" for path in files if not path.endswith(STUBS) for scope in renamed[path].values()
        )
        for path, scopes in renamed.items():
            for scope in scopes.values():
                collisions.require_free_in_scope(self._rename, path, scope)
            for at in self._project.sources.occurrences(path, self._names.old):
                self._add(path, at, scopes)
        modules = {path for path, scopes in renamed.items() if self._project.sources.module(path).start in scopes}
        self._plan.to_review.extend(check_stars(self._rename, modules))
        return self._plan

    def _scopes_with_variable(self, path: str) -> dict[int, Scope]:
        """Those whose variable of this name changes. `global` and `nonlocal` make one variable of two scopes'."""
        offsets = self._project.sources.occurrences(path, self._names.old)
        defining = (self._resolver.chain(path, at)[-1] for at in offsets if self._defines_it(path, at))
        found = {scope.start: scope for scope in defining}
        pairs = [pair for at in offsets if (pair := self._joined_at(path, at))]
        found |= {outer.start: outer for inner, outer in pairs if inner.start in found}
        found |= {inner.start: inner for inner, outer in pairs if outer.start in found}
        return found

    def _joined_at(self, path: str, at: int) -> tuple[Scope, Scope] | None:
        """If a `global` or a `nonlocal` names it here: that scope, and the one whose variable is meant."""
        declaration = before(_DECLARATION, self._project.sources.text(path), at)
        module, *functions = self._resolver.chain(path, at)
        if not (declaration and functions):
            return None
        having = (scope for scope in reversed(functions[:-1]) if self._names.old in scope.body.definitions)
        return functions[-1], module if declaration["keyword"] == "global" else next(having, functions[-1])

    def _add(self, path: str, at: int, renamed: Container[int]) -> None:
        scope = self._resolver.chain(path, at)[-1]
        match scope.body.sites.get(at):
            case nodes.Name():
                self._add_name(path, at, renamed)
            case nodes.Attribute(nodes.Import()) | nodes.Import() as site:
                self._add_import(path, site, scope.start in renamed)
            case nodes.Attribute() as site:
                self._add_attribute(path, site)
            case nodes.String() as site:
                self._add_string(path, site, scope)
            case None if scope.start in renamed and (at in scope.body.defined_at or self._joined_at(path, at)):
                self._change(path, at)
            case None if self._changes_class and _may_name_member(scope, at) and not self._binds_another(path, at):
                self._leave(path, at, "a class's variable of this name is renamed")
            case None:
                self._add_end_of_string(path, at)

    def _defines_it(self, path: str, at: int) -> bool:
        """Whether this is an import or an assignment that gives a variable of the same name the binding."""
        scope = self._resolver.chain(path, at)[-1]
        is_assignment = at in scope.body.defined_at and scope.kind != "function"
        return (is_assignment or at in self._imports_in(path, scope)) and self._rename.is_surely_at(path, at)

    def _imports_in(self, path: str, scope: Scope) -> set[int]:
        """The offsets of the imported names that give the scope a variable of the old name."""
        if (path, scope.start) not in self._imports:
            history = scope.body.definitions.get(self._names.old, ())
            self._imports[path, scope.start] = {at for each in history if (at := _imported_at(each)) is not None}
        return self._imports[path, scope.start]

    def _exports_in(self, path: str, scope: Scope) -> set[int]:
        """The offsets of the strings in `__all__`."""
        if (path, scope.start) not in self._exports:
            self._exports[path, scope.start] = {
                part.at for part in values_of_all(scope.body) if isinstance(part, nodes.String)
            }
        return self._exports[path, scope.start]

    def _add_name(self, path: str, at: int, renamed: Container[int]) -> None:
        """One with no definition in its file comes from a star import, or from another part of its module."""
        reach = self._resolver.definitions(path, self._names.old, at)
        is_renamed = reach.scope.start in renamed if reach.definitions else self._rename.is_surely_at(path, at)
        if is_renamed:
            if self._resolver.definitions(path, self._names.new, at).definitions:
                raise self._rename.taken_at(path, at)
            self._change(path, at)

    def _add_import(self, path: str, site: nodes.Attribute | nodes.Import, is_variable_renamed: bool) -> None:
        old, new = self._names
        gives_variable = site.at in self._imports_in(path, self._resolver.chain(path, site.at)[-1])
        if self._rename.is_surely_at(path, site.at):
            if isinstance(site, nodes.Attribute):
                collisions.require_free_on_receiver(self._rename, path, site)
            self._change(path, site.at)
        elif gives_variable and is_variable_renamed:  # from .fallback import fire
            self._plan.changes.append(Change(path, (site.at, site.at + len(old)), f"{old} as {new}"))

    def _add_attribute(self, path: str, site: nodes.Attribute) -> None:
        values, is_guess = self._rename.values_at(path, site.at)
        if not self._rename.is_among(values):
            return
        receivers = known(self._resolver.evaluate(path, site.value))
        members = (collisions.member(self._rename, receiver, site.name) for receiver in receivers)
        if is_guess:
            self._leave(path, site.at, "it is only guessed to be the binding")
        elif any(found and not self._rename.is_among(found) for found in members):
            self._leave(path, site.at, "it may also be something else")
        else:
            collisions.require_free_on_receiver(self._rename, path, site)
            self._change(path, site.at)

    def _add_string(self, path: str, site: nodes.String, scope: Scope) -> None:
        if site.value != self._names.old:
            return
        is_exported = site.at in self._exports_in(path, scope) and self._rename.is_among(self._at_top(path))
        if is_exported or self._rename.is_surely_at(path, site.at):
            self._change(path, site.at)

    def _add_end_of_string(self, path: str, at: int) -> None:
        """`patch("kiln.fire")`, but no sentence."""
        text, end = self._project.sources.text(path), at + len(self._names.old)
        whole = before(_DOTTED_STRING, text, end)
        if not (whole and text.startswith(_QUOTES, end)):
            return
        self._resolver.inference.guessed = False
        values = imports.by_name(self._resolver, path, whole["name"])
        if self._rename.is_among(values) and not self._resolver.inference.guessed:
            self._change(path, at)

    def _binds_another(self, path: str, at: int) -> bool:
        """As a method of a two-sided file does. If it were an override, it would be renamed too."""
        values, _ = self._rename.values_at(path, at)
        return two_sided.sees_internals(path) and any(
            not link.is_internal for link in sites.links_of(self._resolver, values)
        )

    def _at_top(self, path: str) -> Values:
        if not path.endswith(STUBS):
            return imports.in_file(self._resolver, path, self._names.old)
        return self._resolver.lookup(path, self._names.old, 0)

    def _change(self, path: str, at: int) -> None:
        self._plan.changes.append(self._names.change_at(path, at))

    def _leave(self, path: str, at: int, cause: str) -> None:
        self._plan.to_review.append(self._names.place_at(path, at, cause))


def _may_name_member(scope: Scope, at: int) -> bool:
    """As an override does, or a keyword that a dataclass takes."""
    return at in scope.body.by_keyword or (scope.kind == "class" and at in scope.body.defined_at)


def _imported_at(definition: Definition) -> int | None:
    """An import without `as` has no name of its own."""
    value = definition.value
    return value.at if definition.at < 0 and isinstance(value, nodes.Attribute | nodes.Import) else None

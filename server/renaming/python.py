"""The names in Python code and in stubs that change with a binding's."""

from collections.abc import Iterator

from ...patterns.expression import pattern
from ...patterns.languages import STUBS
from ...patterns.python import nodes
from ...patterns.python.scopes import Definition, Scope, Suite
from ..linker.links import Link
from ..project import Project
from ..resolver import attributes, imports, sites
from ..resolver.values import External, Unsure, Values, known
from .changes import Change, Names, Plan, Refused, where

_QUOTES = ('"', "'")
# Backwards from a name in `global heat, fire`
_DECLARATION = pattern(
    r"(?r) (?: \A | [\n;:] ) [ \t]* (?P<keyword> global | nonlocal ) [ \t]+ (?: \w+ [ \t]* , [ \t]* )*"
)
_DOTTED_STRING = pattern(r"""(?r) ["'] (?P<name> \w+ (?: \. \w+ )+ )""")  # backwards from its last letter


class PythonSide:
    """A variable that has the binding's name changes with it if it is an import, or is a module's or a class's.

    It then changes everywhere in its scope, also where it is given a fallback. A function's own variable stays.
    """

    def __init__(self, project: Project, links: list[Link], names: Names) -> None:
        self._project, self._resolver, self._names = project, project.resolver, names
        self._places = {link.place for link in links}
        self._plan = Plan([], [])
        self._changes_class = False  # whether a variable of some class in Python is renamed

    def plan(self) -> Plan:
        files = self._project.store.sketches.mentioners(self._names.old)
        renamed = {path: self._scopes_with_variable(path) for path in files}
        self._changes_class = any(
            scope.kind == "class" for path in files if not path.endswith(STUBS) for scope in renamed[path]
        )
        for path, scopes in renamed.items():
            for scope in scopes:
                self._require_free_in(path, scope)
            for at in self._project.sources.occurrences(path, self._names.old):
                self._add(path, at, scopes)
        return self._plan

    def _scopes_with_variable(self, path: str) -> set[Scope]:
        """Those whose variable of this name changes. `global` and `nonlocal` make one variable of two scopes'."""
        offsets = self._project.sources.occurrences(path, self._names.old)
        found = {self._resolver.chain(path, at)[-1] for at in offsets if self._defines_it(path, at)}
        pairs = [pair for at in offsets if (pair := self._joined_at(path, at))]
        found.update(outer for inner, outer in pairs if inner in found)
        found.update(inner for inner, outer in pairs if outer in found)
        return found

    def _joined_at(self, path: str, at: int) -> tuple[Scope, Scope] | None:
        """If a `global` or a `nonlocal` names it here: that scope, and the one whose variable is meant."""
        declaration = _DECLARATION.match(self._project.sources.text(path), 0, at)
        module, *functions = self._resolver.chain(path, at)
        if not (declaration and functions):
            return None
        having = (scope for scope in reversed(functions[:-1]) if self._names.old in scope.body.definitions)
        return functions[-1], module if declaration["keyword"] == "global" else next(having, functions[-1])

    def _add(self, path: str, at: int, renamed: set[Scope]) -> None:
        scope = self._resolver.chain(path, at)[-1]
        match scope.body.sites.get(at):
            case nodes.Name():
                self._add_name(path, at, renamed)
            case nodes.Attribute(nodes.Import()) | nodes.Import() as site:
                self._add_import(path, site, scope in renamed)
            case nodes.Attribute() as site:
                self._add_attribute(path, site)
            case nodes.String() as site:
                self._add_string(path, site, scope.body)
            case None if scope in renamed and (at in scope.body.defined_at or self._joined_at(path, at)):
                self._change(path, at)
            case None if self._changes_class and _may_name_member(scope, at):
                self._leave(path, at, "a class's variable of this name is renamed")
            case None:
                self._add_end_of_string(path, at)

    def _defines_it(self, path: str, at: int) -> bool:
        """Whether this is an import or an assignment that gives a variable of the same name the binding."""
        scope = self._resolver.chain(path, at)[-1]
        for definition in scope.body.definitions.get(self._names.old, ()):
            is_import = _is_import_at(definition, at)
            if is_import or (definition.at == at and scope.kind != "function"):
                return self._is_surely_it(path, at)
        return False

    def _add_name(self, path: str, at: int, renamed: set[Scope]) -> None:
        """One with no definition in its file comes from a star import, or from another part of its module."""
        reach = self._resolver.definitions(path, self._names.old, at)
        is_renamed = reach.scope in renamed if reach.definitions else self._is_surely_it(path, at)
        if is_renamed:
            if self._resolver.definitions(path, self._names.new, at).definitions:
                self._refuse(path, at)
            self._change(path, at)

    def _add_import(self, path: str, site: nodes.Attribute | nodes.Import, is_variable_renamed: bool) -> None:
        body, (old, new) = self._resolver.chain(path, site.at)[-1].body, self._names
        gives_variable = any(_is_import_at(each, site.at) for each in body.definitions.get(old, ()))
        if self._is_surely_it(path, site.at):
            if isinstance(site, nodes.Attribute):
                self._require_free_on(path, site)
            self._change(path, site.at)
        elif gives_variable and is_variable_renamed:  # from .fallback import fire
            self._plan.changes.append(Change(path, (site.at, site.at + len(old)), f"{old} as {new}"))

    def _add_attribute(self, path: str, site: nodes.Attribute) -> None:
        values, is_guess = self._values(path, site.at)
        if not self._holds_it(values):
            if all(isinstance(value, Unsure) for value in values):
                self._leave(path, site.at, "what it is an attribute of is not known")
        elif is_guess:
            self._leave(path, site.at, "it is only guessed to be the binding")
        elif any(found and not self._holds_it(found) for found in self._of_each_receiver(path, site, site.name)):
            self._leave(path, site.at, "it may also be something else")
        else:
            self._require_free_on(path, site)
            self._change(path, site.at)

    def _add_string(self, path: str, site: nodes.String, body: Suite) -> None:
        if site.value != self._names.old:
            return
        is_exported = site in nodes.walk(_values_of_all(body)) and self._holds_it(self._at_top(path))
        if is_exported or self._is_surely_it(path, site.at):
            self._change(path, site.at)
        else:
            self._leave(path, site.at, "a string is the name")

    def _add_end_of_string(self, path: str, at: int) -> None:
        """`patch("kiln.fire")` and `"kiln::fire"`, but no sentence."""
        text, end = self._project.sources.text(path), at + len(self._names.old)
        if not (text.endswith((".", ":", *_QUOTES), 0, at) and text.startswith(_QUOTES, end)):
            return
        whole = _DOTTED_STRING.match(text, 0, end)
        self._resolver.memo.guessed = False
        values = imports.by_name(self._resolver, path, whole["name"]) if whole else ()
        if self._holds_it(values) and not self._resolver.memo.guessed:
            self._change(path, at)
        else:
            self._leave(path, at, "a string ends in the name")

    def _at_top(self, path: str) -> Values:
        if not path.endswith(STUBS):
            return imports.in_file(self._resolver, path, self._names.old)
        return self._resolver.lookup(path, self._names.old, 0)

    def _of_each_receiver(self, path: str, site: nodes.Attribute, name: str) -> Iterator[Values]:
        for receiver in known(self._resolver.evaluate(path, site.value)):
            found = known(attributes.attribute(self._resolver, receiver, name))
            yield tuple(value for value in found if not isinstance(value, External))

    def _values(self, path: str, at: int) -> tuple[Values, bool]:
        """With whether they are a guess."""
        self._resolver.memo.guessed = False
        return sites.values_at(self._resolver, path, at, self._names.old), self._resolver.memo.guessed

    def _is_surely_it(self, path: str, at: int) -> bool:
        values, is_guess = self._values(path, at)
        return self._holds_it(values) and not is_guess

    def _holds_it(self, values: Values) -> bool:
        return any(link.place in self._places for link in sites.links_of(self._resolver, values))

    def _require_free_in(self, path: str, scope: Scope) -> None:
        """Nor may the new name hide one that the scope takes from outside, such as a builtin."""
        for definition in scope.body.definitions.get(self._names.new, ()):
            self._refuse(path, definition.start if definition.at < 0 else definition.at)
        for at in self._project.sources.occurrences(path, self._names.new) if scope.kind != "class" else ():
            is_name = isinstance(self._resolver.chain(path, at)[-1].body.sites.get(at), nodes.Name)
            is_inside = is_name and scope.start <= at <= scope.end
            if is_inside and self._resolver.definitions(path, self._names.new, at).scope.start <= scope.start:
                self._refuse(path, at)

    def _require_free_on(self, path: str, site: nodes.Attribute) -> None:
        if any(self._of_each_receiver(path, site, self._names.new)):
            self._refuse(path, site.at)

    def _refuse(self, path: str, at: int) -> None:
        raise Refused(f"`{self._names.new}` is taken: it means something else at {where(self._project, path, at)}")

    def _change(self, path: str, at: int) -> None:
        self._plan.changes.append(self._names.change_at(path, at))

    def _leave(self, path: str, at: int, cause: str) -> None:
        self._plan.to_review.append(self._names.place_at(path, at, cause))


def _may_name_member(scope: Scope, at: int) -> bool:
    """As an override does, or a keyword that a dataclass takes."""
    return at in scope.body.by_keyword or (scope.kind == "class" and at in scope.body.defined_at)


def _is_import_at(definition: Definition, at: int) -> bool:
    """An import without `as` has no name of its own."""
    value = definition.value
    return definition.at < 0 and isinstance(value, nodes.Attribute | nodes.Import) and value.at == at


def _values_of_all(body: Suite) -> list[nodes.Expression]:
    """What `__all__` is given, or is extended by."""
    calls = (call for call in body.calls.values() if nodes.dotted(call.function).startswith("__all__."))
    return [*(definition.value for definition in body.definitions.get("__all__", ())), *calls]

"""Asking the resolver about the sites of one file: all of them, or those of one word."""

from collections.abc import Iterable, Iterator

from ....patterns.languages import STUBS
from ....patterns.python import nodes
from ....patterns.python.scopes import Definition, Scope, Suite
from ....patterns.python.specials import is_special
from ...bindings.links import Key
from ...db.jobs.job import Job
from ..resolver import sites, specials
from ..resolver.resolver import Resolver
from ..resolver.values import Module, Native, Value, Values
from .python_calls import Mention, Mentions
from .records import Alias, Use, UseKind, WordUses

# A parameter, an element or the result of an operator may hold a native function, but is not its name.
_NEVER_NAMES = (
    nodes.Argument,
    nodes.Element,
    nodes.Operation,
    nodes.Constant,
    nodes.String,
    nodes.Formatted,
    nodes.Collection,
)


def of_file(resolver: Resolver, path: str) -> tuple[dict[str, list[WordUses]], list[Mention]]:
    """The uses of bindings by their words, and the mentions of Python's own functions, classes and modules."""
    finder, words = _Finder(resolver, path), dict[int, str]()
    for scope in resolver.sources.module(path).descendants():
        words |= _words(scope.body, path)
    finder.add_words(sorted(words.items()))
    finder.add_special_methods(None)
    return finder.by_word(), finder.mentions()


def of_word(resolver: Resolver, path: str, word: str) -> list[WordUses]:
    """What `of_file` has for the word. Unless it is a special method's, only the functions that hold it are parsed."""
    finder = _searched_for(resolver, path, word)
    if is_special(word):
        finder.add_special_methods(word)
    return finder.by_word().get(word, [])


def mentions_by_word(resolver: Resolver, path: str, word: str) -> list[Mention]:
    return _searched_for(resolver, path, word).mentions()


def _searched_for(resolver: Resolver, path: str, word: str) -> "_Finder":
    finder, offsets = _Finder(resolver, path), resolver.sources.occurrences(path, word)
    finder.add_words((at, word) for at in offsets if _word_at(resolver.chain(path, at)[-1].body, path, at) == word)
    return finder


def _words(body: Suite, path: str) -> dict[int, str]:
    offsets = (*body.sites, *body.defined_at) if path.endswith(STUBS) else body.sites
    return {at: word for at in offsets if at >= 0 and (word := _word_at(body, path, at))}


def _word_at(body: Suite, path: str, at: int) -> str:
    """The name that may be a use here: not a string, unless it may be looked up, and no definition, unless a stub's."""
    site = body.sites.get(at)
    if isinstance(site, nodes.String):
        return site.value if at in body.looked_up or at in body.keyed or at in body.given_names else ""
    if site or not path.endswith(STUBS):
        return site.name if site else ""
    return body.name_defined_at(at)


class _Finder:
    def __init__(self, resolver: Resolver, path: str) -> None:
        self._resolver, self._path = resolver, path
        self._lines = resolver.sources.lines(path)
        self._plain: dict[tuple[int, str], bool] = {}
        self._keys: dict[Values, tuple[Key, ...]] = {}
        self._values: dict[int, tuple[Values, bool]] = {}
        self._found: dict[tuple[str, tuple[Key, ...]], WordUses] = {}
        self._mentions = Mentions(resolver, path)

    def by_word(self) -> dict[str, list[WordUses]]:
        by_word: dict[str, list[WordUses]] = {}
        for (word, _), group in self._found.items():
            by_word.setdefault(word, []).append(group)
        return by_word

    def mentions(self) -> list[Mention]:
        return list(self._mentions)

    def add_words(self, words: Iterable[tuple[int, str]]) -> None:
        for at, word in words:
            if self._is_plain_variable(at, word) and not self._is_imported(at, word):
                continue
            values, is_guess = self._resolved(at, word)
            self._mentions.add(at, word, values, is_guess)
            if keys := self._denoted(values):
                chain = self._resolver.chain(self._path, at)
                aliases = list(self._aliases(chain[-1], at))
                group = self._found.setdefault((word, keys), WordUses(keys, [], []))
                group.uses.append(self._use(at, len(word), _kind(chain[-1].body, at, bool(aliases)), is_guess))
                group.aliases += (alias for alias in aliases if alias not in group.aliases)

    def add_special_methods(self, only: str | None) -> None:
        """Their uses are filed under the method's name."""
        for scope in self._resolver.sources.module(self._path).descendants():
            for special in scope.body.specials:
                if only is None or any(method == only for _, method in special.attempts):
                    self._begin()
                    methods = specials.of_special(self._resolver, self._path, special)
                    self._add_methods(methods, special.at, special.length, self._resolver.inference.guessed)
            if only in (None, *specials.OF_CALLS):
                for at, call in scope.body.calls.items():
                    word = nodes.last_name(call.function)
                    callees, is_guess = self._resolved(at, word)
                    self._add_methods(specials.of_call(self._resolver, callees), at, len(word), is_guess)

    def _add_methods(self, methods: dict[str, Values], at: int, length: int, is_guess: bool) -> None:
        for method, values in methods.items():
            if keys := self._denoted(values):
                group = self._found.setdefault((method, keys), WordUses(keys, [], []))
                group.uses.append(self._use(at, length, "operator", is_guess))

    def _resolved(self, at: int, word: str) -> tuple[Values, bool]:
        """What the word is, and whether that rests on a guess."""
        if at not in self._values:
            self._begin()
            self._values[at] = sites.values_at(self._resolver, self._path, at, word), self._resolver.inference.guessed
        return self._values[at]

    def _begin(self) -> None:
        self._resolver.db.require(Job.LISTING)
        self._resolver.inference.guessed = False

    def _is_plain_variable(self, at: int, word: str) -> bool:
        """Most names are a function's variables, which hold no binding wherever they stand. That is found out once."""
        scope = self._resolver.chain(self._path, at)[-1]
        history = scope.body.definitions.get(word)
        if not history or scope.kind != "function" or type(scope.body.sites.get(at)) is not nodes.Name:
            return False
        if (scope.at, word) not in self._plain:
            self._plain[scope.at, word] = not any(map(self._may_give_binding, history))
        return self._plain[scope.at, word]

    def _is_imported(self, at: int, word: str) -> bool:
        """By the function that it stands in."""
        value = self._resolver.chain(self._path, at)[-1].body.definitions[word][0].value
        return type(value) is nodes.Attribute and type(value.value) is nodes.Import

    def _may_give_binding(self, definition: Definition) -> bool:
        if definition.confined:  # a comprehension's variable may hide a name of the module for a while only
            return True
        if isinstance(definition.value, _NEVER_NAMES):
            return False
        return any(map(_may_be_bound, self._resolver.value_of(self._path, definition)))

    def _denoted(self, values: Values) -> tuple[Key, ...]:
        values = tuple(filter(_may_be_bound, values))
        if not values:
            return ()
        if values not in self._keys:
            self._keys[values] = tuple(map(self._resolver.linker.key, sites.links_of(self._resolver, values)))
        return self._keys[values]

    def _aliases(self, scope: Scope, at: int) -> Iterator[Alias]:
        for name, value in scope.body.named_after.get(at, ()):
            natives = (each for each in self._resolver.evaluate(self._path, value) if isinstance(each, Native))
            keys = tuple(self._resolver.linker.key(link) for each in natives if each.named for link in each.links)
            if keys:
                yield Alias(name.lstrip("."), scope.kind == "function" and not name.startswith("."), keys)

    def _use(self, at: int, length: int, kind: UseKind, is_guess: bool) -> Use:
        line, column = self._lines.position(at)
        is_plain = self._lines.text[at - column : at + length].isascii()
        scopes = reversed(self._resolver.chain(self._path, at))
        function = next((scope.at for scope in scopes if scope.kind == "function"), -1)
        return Use(at, length, line, column if is_plain else None, kind, is_guess, function)


def _may_be_bound(value: Value) -> bool:
    return (type(value) is Native and value.named) or (type(value) is Module and value.is_native)


def _kind(body: Suite, at: int, gives_alias: bool) -> UseKind:
    if at in body.calls:
        return "call"
    match body.sites.get(at):
        case None:
            return "stub"
        case nodes.String():
            return "string"
        case nodes.Import() | nodes.Attribute(nodes.Import()):
            return "import"
        case _:
            return "alias" if gives_alias else "mention"

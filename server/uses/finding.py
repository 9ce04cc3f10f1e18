"""Asking the resolver about the sites of one file: all of them, or those of one word."""

from collections.abc import Iterable, Iterator

from ...patterns.languages import STUBS
from ...patterns.python import nodes
from ...patterns.python.scopes import Definition, Scope, Suite
from ..linker.links import Key
from ..resolver import sites
from ..resolver.resolver import Resolver
from ..resolver.values import Module, Native, Value, Values
from .records import Alias, Denotation, Use, UseKind

# A parameter, an element or the result of an operator may hold a native function, but is not its name.
_NEVER_NAMES = (nodes.Argument, nodes.Element, nodes.Operation, nodes.Constant, nodes.String, nodes.Collection)


def of_file(resolver: Resolver, path: str) -> dict[str, list[Denotation]]:
    words: dict[int, str] = {}
    for scope in resolver.sources.module(path).descendants():
        words |= _words(scope.body, path)
    return _Finder(resolver, path).denotations(sorted(words.items()))


def of_word(resolver: Resolver, path: str, word: str) -> list[Denotation]:
    """What `of_file` has for the word. Only the functions that hold it are parsed."""
    offsets = resolver.sources.occurrences(path, word)
    found = [(at, word) for at in offsets if _word_at(resolver.chain(path, at)[-1].body, path, at) == word]
    return _Finder(resolver, path).denotations(found).get(word, [])


def _words(body: Suite, path: str) -> dict[int, str]:
    offsets = (*body.sites, *body.defined_at) if path.endswith(STUBS) else body.sites
    return {at: word for at in offsets if at >= 0 and (word := _word_at(body, path, at))}


def _word_at(body: Suite, path: str, at: int) -> str:
    """The name that may be a use here: not a string, unless it is looked up, and no definition, unless a stub's."""
    site = body.sites.get(at)
    if isinstance(site, nodes.String):
        return site.value if at in body.looked_up else ""
    if site or not path.endswith(STUBS):
        return site.name if site else ""
    return body.name_defined_at(at)


class _Finder:
    def __init__(self, resolver: Resolver, path: str) -> None:
        self._resolver, self._path = resolver, path
        self._lines = resolver.sources.lines(path)
        self._plain: dict[tuple[int, str], bool] = {}
        self._keys: dict[Values, tuple[Key, ...]] = {}

    def denotations(self, words: Iterable[tuple[int, str]]) -> dict[str, list[Denotation]]:
        resolver, tracker = self._resolver, self._resolver.store.tracker
        grouped: dict[tuple[str, tuple[Key, ...]], Denotation] = {}
        for at, word in words:
            if tracker.is_contested:
                tracker.give_way()
            if self._is_plain_variable(at, word):
                continue
            resolver.memo.guessed = False
            values = sites.values_at(resolver, self._path, at, word)
            is_guess = resolver.memo.guessed
            if keys := self._denoted(values):
                chain = resolver.chain(self._path, at)
                aliases = list(self._aliases(chain[-1], at))
                denotation = grouped.setdefault((word, keys), Denotation(keys, [], []))
                denotation.uses.append(self._use(chain, at, word, bool(aliases), is_guess))
                denotation.aliases += (alias for alias in aliases if alias not in denotation.aliases)
        by_word: dict[str, list[Denotation]] = {}
        for (word, _), denotation in grouped.items():
            by_word.setdefault(word, []).append(denotation)
        return by_word

    def _is_plain_variable(self, at: int, word: str) -> bool:
        """Most names are a function's variables, which hold no binding wherever they stand. That is found out once."""
        scope = self._resolver.chain(self._path, at)[-1]
        history = scope.body.definitions.get(word)
        if not history or scope.kind != "function" or type(scope.body.sites.get(at)) is not nodes.Name:
            return False
        if (scope.at, word) not in self._plain:
            self._plain[scope.at, word] = not any(map(self._may_give_binding, history))
        return self._plain[scope.at, word]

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

    def _use(self, chain: list[Scope], at: int, word: str, gives_alias: bool, is_guess: bool) -> Use:
        line, column = self._lines.position(at)
        is_plain = self._lines.text[at - column : at + len(word)].isascii()
        function = next((scope.at for scope in reversed(chain) if scope.kind == "function"), -1)
        return Use(at, line, column if is_plain else None, _kind(chain[-1].body, at, gives_alias), is_guess, function)


def _may_be_bound(value: Value) -> bool:
    return (type(value) is Native and value.named) or (type(value) is Module and not value.source)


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

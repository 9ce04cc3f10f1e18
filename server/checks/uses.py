"""The rule `missing-binding`: finding the uses that are worth a look, and judging them."""

import re
from collections.abc import Container, Iterator, Mapping

from ...patterns.expression import WORD, pattern
from ...patterns.python import nodes
from ..features.targets import anchor
from ..paths import STUBS
from ..project import Project
from ..resolver import attributes, imports, natives, sites
from ..resolver.values import Module, Value, Values, known
from .certainty import Certainty
from .findings import Finding
from .holders import Holders
from .stubs import is_for_typing

_ATTRIBUTE = pattern(r"\. (\w++)")
_RECEIVER = pattern(r"\b (\w++) (?= \.\w | [ ]++import\b )")
_DOTTED_BEFORE = pattern(r"(?r) [\w.]++")
_NAMING_LINE = pattern(r"import (?: [ ] \( [^()]*+ | [ ] [^\n]*+ ) | \n [ \t]++ \w++ (?= [ ]=[ ] [\w.]++ \n )")
_IMPORT = pattern(r"[ ]++ import \b \s*+ (?P<star> \* )?")
_ALIASED_AFTER = pattern(r"""[ ]++ as [ ]++ (\w++)""")
_ALIASED_BEFORE = pattern(r"""(?r) (\w++) [ ]*+ (?: :[^=\n]*+ )? = [ ]*+ (?: [\w.]*+ \( ["'] )? [\w.]*+""")
_MOST_ROUNDS = 5
_NOTHING = frozenset[str]()


class MissingBindings:
    def __init__(self, project: Project, certainty: Certainty) -> None:
        self._project, self._resolver, self._certainty = project, project.resolver, certainty
        self._holders = Holders(project, certainty)
        self._seen: dict[tuple[str, str], list[Value] | None] = {}
        self._local_words: dict[str, set[str]] = {}

    def everywhere(self, judged: Container[str]) -> Iterator[Finding]:
        """Looks only behind the words that may name something native, and then behind their aliases."""
        words, searched = self._holders.words, set[str]()
        # Only modules and namespaces go by other names often enough to be followed into other files.
        followed = self._holders.module_words()
        for _ in range(_MOST_ROUNDS):
            searched.update(words)
            aliases = set[str]()
            for path, held in self._project.index.mentions(words).items():
                given = {word: set(self._aliases(path, word)) for word in held if word in followed or word[0].isupper()}
                aliases.update(*(given[word] for word in held & followed))
                own = sorted(set[str]().union(*given.values()))
                if path in judged:
                    yield from self._in_file(path, {word: words[word] for word in held} | dict.fromkeys(own, _NOTHING))
            followed = aliases - searched
            words = dict.fromkeys(followed, _NOTHING)

    def in_file(self, path: str) -> Iterator[Finding]:
        text, module = self._project.sources.text(path), self._project.sources.summary(path)
        candidates = {*module.body.definitions, *self._locals(path), *self._holders.words}
        return self._in_file(path, dict.fromkeys(candidates.intersection(_RECEIVER.findall(text)), _NOTHING))

    def _in_file(self, path: str, words: Mapping[str, frozenset[str]]) -> Iterator[Finding]:
        """Each word comes with the members that it surely has."""
        text = self._project.sources.text(path) if not path.endswith(STUBS) else ""
        for word, members in sorted(words.items()):
            for at in _followed_by(text, word, r"\.\w| +import\b"):
                for site in self._asked(path, text, at, at + len(word), members):
                    if site.name not in members and (message := self._complaint(path, site)):
                        yield Finding(path, (site.at, site.at + len(site.name)), "missing-binding", message)

    def _asked(self, path: str, text: str, at: int, end: int, members: frozenset[str]) -> Iterator[nodes.Attribute]:
        """What is taken of the word at `at`, or imported from it."""
        if attribute := _ATTRIBUTE.match(text, end):
            if attribute[1] not in members and self._may_lack(path, text, end, attribute[1]):
                site = self._resolver.chain(path, at)[-1].body.sites.get(end + 1)
                yield from [site] if isinstance(site, nodes.Attribute) else ()
        elif _IMPORT.match(text, end):
            for history in self._resolver.chain(path, at)[-1].body.definitions.values():
                for value in (definition.value for definition in history):
                    if (
                        isinstance(value, nodes.Attribute)
                        and isinstance(value.value, nodes.Import)
                        and value.value.at == at
                    ):
                        yield value

    def _may_lack(self, path: str, text: str, end: int, name: str = "") -> bool:
        """A quick test of the dotted name that ends at `end`, as the top of its file sees it."""
        dotted = found[0] if (found := _DOTTED_BEFORE.match(text, 0, end)) else ""
        if (path, dotted) not in self._seen:
            first = dotted.partition(".")[0]
            # A name that begins with a package means the same in every file, which need not be summarised for it.
            viewer = "" if f"\nimport {first}\n" in text and self._is_package(first) else path
            if (viewer, dotted) not in self._seen:
                self._seen[viewer, dotted] = self._known_holders(viewer, dotted)
            self._seen[path, dotted] = self._seen[viewer, dotted]
        holders = self._seen[path, dotted]
        return holders is None or any(not name or not self._holders.has(holder, name) for holder in holders)

    def _is_package(self, name: str) -> bool:
        return any(isinstance(value, Module) and value.folder for value in self._top_level(name))

    def _top_level(self, name: str) -> Values:
        return imports.top_level(self._resolver, anchor(self._project), name)

    def _known_holders(self, path: str, dotted: str) -> list[Value] | None:
        """None if the name may be a function's own."""
        first, *rest = dotted.split(".")
        values = known(imports.in_file(self._resolver, path, first)) if path else self._top_level(first)
        if not values and first in self._locals(path):
            return None
        values = attributes.along(self._resolver, values, rest)
        return [holder for holder in natives.opened(self._resolver, values) if self._holders.owners(holder)]

    def _locals(self, path: str) -> set[str]:
        """The words that a function may have imported, or made an alias."""
        if path not in self._local_words:
            lines = _NAMING_LINE.findall(self._project.sources.text(path))
            self._local_words[path] = {word for line in lines for word in WORD.findall(line)}
        return self._local_words[path]

    def _aliases(self, path: str, word: str) -> Iterator[str]:
        text = self._project.sources.text(path)
        for at in _followed_by(text, word, r"[\n'\"]| +as | +import\b"):
            end = at + len(word)
            following = text[end]
            if (after := _IMPORT.match(text, end)) and after["star"]:
                if self._holders.owners(module := self._resolver.modules.of_file(path)):
                    yield module.name.rpartition(".")[2]
                continue
            alias = _ALIASED_AFTER.match(text, end)
            if not alias and following != " " and (alias := _ALIASED_BEFORE.match(text, max(0, at - 200), at)):
                is_imported = "import" in alias[0]
                alias = alias if is_imported or (following == "\n" and self._may_lack(path, text, end)) else None
            if alias:
                values = sites.values_at(self._resolver, path, alias.start(1), alias[1])
                if any(map(self._holders.owners, natives.opened(self._resolver, values))):
                    yield alias[1]

    def _complaint(self, path: str, site: nodes.Attribute) -> str:
        resolver, name = self._resolver, site.name
        if name.startswith("__") or not (isinstance(site.value, nodes.Import) or self._is_global(path, site.value)):
            return ""
        receivers = resolver.evaluate(path, site.value)
        # Beside a native module, anything else is what a failed import leaves in its place.
        receivers = tuple(value for value in receivers if isinstance(value, Module)) or receivers
        holders = natives.opened(resolver, receivers)
        owners = [self._holders.owners(holder) for holder in holders]
        if not (owners and all(owners)) or len(holders) < len(receivers):
            return ""
        if any(self._holders.has(holder, name) for holder in holders):
            return ""
        modules = (*holders, *(resolver.modules.stub_named(owner.name) for each in owners for owner in each))
        if any(isinstance(m, Module) and m.stub and is_for_typing(self._project, m.stub, name) for m in modules):
            return ""
        if nodes.last_name(site.value) in self._certainty.filled_in_python:
            return ""
        owner = owners[0][0]
        guards = (span for scope in resolver.chain(path, site.at) for span in scope.body.guarded)
        if any(start <= site.at <= end for start, end in guards) or self._certainty.is_added_in_python(name, owner):
            return ""
        title = next(iter(self._project.linker.names(owner)), "?")
        return f"`{title}` has no binding `{name}`{self._certainty.suggestion(owner, name)}"

    def _is_global(self, path: str, receiver: nodes.Expression) -> bool:
        """What is inferred about parameters and instances is good enough for a jump, not for an alarm."""
        while isinstance(receiver, nodes.Attribute):
            receiver = receiver.value
        if not isinstance(receiver, nodes.Name):
            return False
        found = self._resolver.definitions(path, receiver.name, receiver.at)[1]
        return not any(
            isinstance(definition.value, nodes.Argument | nodes.Element | nodes.Typed) for definition in found
        )


def _followed_by(text: str, word: str, what: str) -> list[int]:
    """Several times quicker than going through all occurrences of a word such as `device`."""
    word = re.escape(word)
    return [found.start() for found in re.finditer(rf"{word}(?={what})(?<!\w{word})", text)]

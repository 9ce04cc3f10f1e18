"""A search of the text for the attributes and imports that may lack a binding, so that few need to be resolved."""

import re
from collections.abc import Container, Iterator

from ...patterns.expression import WORD, Match, pattern
from ...patterns.languages import STUBS
from ...patterns.python import nodes
from ..project import Project
from ..python.resolver import attributes, imports, natives, sites
from ..python.resolver.values import Module, Value, Values, known
from .holders import Holders, Words

# What may stand between two words of a statement, or after its last: spaces, line breaks, comments, parentheses.
# These three are for `_followed_by`, and are not verbose.
_GAP = r"(?:[\s)]|\\\n|\#[^\n]*)*+"
_TAKEN_FROM = rf"{_GAP}(?:\.{_GAP}\w|import\b)"  # `core.fire`, `from core import fire`
# `other = core`, `load("core")`, `import core as c`, `from core import *`
_PASSED_ON = rf"[ \t]*+(?:[\n'\"\#;)]|\Z)|{_GAP}(?:as|import)\b"

# `.fire`
_ATTRIBUTE = pattern(rf"{_GAP} \. {_GAP} (\w++)")
# `core` in `core.fire` and `from core import fire`
_RECEIVER = pattern(rf"\b (\w++) (?= {_TAKEN_FROM} )")
# Backwards over `kiln._core`
_DOTTED_BEFORE = pattern(r"(?r) [\w.]++")
# Backwards from where that begins, if it is only the end of a dotted name that is broken over lines
_BROKEN_BEFORE = pattern(r"(?r) \. [\s\\]++ | \s \.")
# `import a, b` and `import (a, b)`, or `S` in an indented `S = core.Shelf`
_NAMING_LINE = pattern(rf"""
      import (?: [\s\\]*+ \( [^()]*+ | [ \t] (?: [^\n\\]++ | \\\n )*+ )
    | (?: \n [ \t] | [;:] ) [ \t]*+ \w++ (?= [ \t]*+ = [\s(\\]*+ [\w.]++ (?: {_PASSED_ON} ) )
""")
# What follows `_core` in `from ._core import *`
_STAR_IMPORT = pattern(rf"{_GAP} import \b {_GAP} \*")
# What follows `_core` in `import _core as core`
_ALIASED_AFTER = pattern(rf"{_GAP} as \b {_GAP} (?P<alias> \w++ )")
# Backwards from `_core` in `core = kiln._core` and `core = import_module("kiln._core")`
_ALIASED_BEFORE = pattern(r"""(?r)
    (?P<alias> \w++ ) [ \t]*+ (?: :[^=\n]*+ )? = (?: [\s(\\] | \#[^\n]*\n )*
    (?P<is_loaded> [\w.]+ \( \s* ["'] )? [\w.]*+
""")

_MOST_ROUNDS = 5  # a name, its alias, that alias's alias …; each round searches the words of every file
_LONGEST_ALIASING = 200  # characters from the start of `core = kiln._core` to its last name: more than a line has
_NO_MEMBERS = frozenset[str]()


class Suspects:
    """Finds the attributes in Python that may be missing from something native."""

    def __init__(self, project: Project, holders: Holders) -> None:
        self._project, self._resolver, self._holders = project, project.resolver, holders
        self._holders_by_name: dict[tuple[str, str], list[Value] | None] = {}
        self._viewers: dict[tuple[str, str], str] = {}
        self._local_words: dict[str, set[str]] = {}

    def everywhere(self, judged: Container[str]) -> Iterator[tuple[str, nodes.Attribute]]:
        """Looks only behind the words that may name something native, and then behind their aliases."""
        words, searched = self._holders.words(), set[str]()
        # Only modules and registries go by other names often enough to be followed into other files.
        followed = self._holders.module_words()
        for _ in range(_MOST_ROUNDS):
            searched.update(words)
            next_words = set[str]()
            for path, held in self._project.store.sketches.mentions(words).items():
                of_modules = self._aliases(path, held & followed)
                of_classes = self._aliases(path, {word for word in held - followed if word[0].isupper()})
                next_words |= of_modules
                if path in judged:
                    here = {word: words[word] for word in held} | dict.fromkeys(of_modules | of_classes, _NO_MEMBERS)
                    yield from ((path, site) for site in self._behind(path, here))
            followed = next_words - searched
            words = dict.fromkeys(followed, _NO_MEMBERS)

    def in_file(self, path: str) -> Iterator[nodes.Attribute]:
        text, module = self._project.sources.text(path), self._project.sources.module(path)
        candidates = {*module.body.definitions, *self._locals(path), *self._holders.words()}
        return self._behind(path, dict.fromkeys(candidates.intersection(_RECEIVER.findall(text)), _NO_MEMBERS))

    def _behind(self, path: str, words: Words) -> Iterator[nodes.Attribute]:
        """What is taken of these words or imported from them, apart from their sure members."""
        if path.endswith(STUBS):
            return
        for word, members in sorted(words.items()):
            text = self._project.sources.text(path)
            for at in _followed_by(text, word, _TAKEN_FROM):
                end = at + len(word)
                attribute = _ATTRIBUTE.match(text, end)
                if attribute is None:
                    yield from (site for site in self._imported_from(path, at) if site.name not in members)
                elif attribute[1] not in members and self._may_lack(path, end, attribute[1]):
                    site = self._resolver.chain(path, at)[-1].body.sites.get(attribute.start(1))
                    if isinstance(site, nodes.Attribute):
                        yield site

    def _imported_from(self, path: str, at: int) -> Iterator[nodes.Attribute]:
        """`fire` and `cool` in `from core import fire, cool`, with `core` at `at`."""
        for history in self._resolver.chain(path, at)[-1].body.definitions.values():
            for definition in history:
                match definition.value:
                    case nodes.Attribute(nodes.Import() as module) as site if module.at == at:
                        yield site
                    case _:
                        pass

    def _may_lack(self, path: str, end: int, name: str) -> bool:
        holders = self._holders_ending_at(path, end)
        return holders is None or not all(self._holders.has(holder, name) for holder in holders)

    def _may_be_holder(self, path: str, end: int) -> bool:
        holders = self._holders_ending_at(path, end)
        return holders is None or bool(holders)

    def _holders_ending_at(self, path: str, end: int) -> list[Value] | None:
        """What the dotted name that ends there is at the top of its file. None if only the resolver can tell."""
        found = _DOTTED_BEFORE.match(self._project.sources.text(path), 0, end)
        dotted = found[0] if found else ""
        if _BROKEN_BEFORE.match(self._project.sources.text(path), 0, end - len(dotted) + dotted.startswith(".")):
            return None
        viewer = self._viewer(path, dotted.partition(".")[0])
        if (viewer, dotted) not in self._holders_by_name:
            self._holders_by_name[viewer, dotted] = self._find_holders(viewer, dotted)
        return self._holders_by_name[viewer, dotted]

    def _viewer(self, path: str, first: str) -> str:
        """The file to look the name up in. None is needed after `import kiln`: a package is the same everywhere."""
        if (path, first) not in self._viewers:
            is_imported = f"\nimport {first}\n" in self._project.sources.text(path)
            self._viewers[path, first] = "" if is_imported and self._is_package(first) else path
        return self._viewers[path, first]

    def _is_package(self, name: str) -> bool:
        return any(isinstance(value, Module) and value.folder for value in self._top_level(name))

    def _top_level(self, name: str) -> Values:
        return imports.top_level(self._resolver, self._project.anchor, name)

    def _find_holders(self, viewer: str, dotted: str) -> list[Value] | None:
        first, *rest = dotted.split(".")
        values = known(imports.in_file(self._resolver, viewer, first)) if viewer else self._top_level(first)
        if not values and first in self._locals(viewer):
            return None
        return self._holders_among(attributes.along(self._resolver, values, rest))

    def _holders_among(self, values: Values) -> list[Value]:
        return [holder for holder in natives.opened(self._resolver, values) if self._holders.owners(holder)]

    def _locals(self, path: str) -> set[str]:
        """The words that a function may have imported, or made an alias."""
        if path not in self._local_words:
            lines = _NAMING_LINE.findall(self._project.sources.text(path))
            self._local_words[path] = {word for line in lines for word in WORD.findall(line)}
        return self._local_words[path]

    def _aliases(self, path: str, words: set[str]) -> set[str]:
        """The other names that the file gives to the holders which these words name."""
        found = set[str]()
        for word in words:
            for at in _followed_by(self._project.sources.text(path), word, _PASSED_ON):
                if alias := self._alias_at(path, at, at + len(word)):
                    found.add(alias)
        return found

    def _alias_at(self, path: str, at: int, end: int) -> str:
        text = self._project.sources.text(path)
        if _STAR_IMPORT.match(text, end):  # the importing module now stands for the imported one
            module = self._resolver.modules.of_file(path)
            return module.name.rpartition(".")[2] if self._holders.owners(module) else ""
        found = _ALIASED_AFTER.match(text, end) or self._assignment_of(path, at, end)
        if found is None:
            return ""
        values = sites.values_at(self._resolver, path, found.start("alias"), found["alias"])
        return found["alias"] if self._holders_among(values) else ""

    def _assignment_of(self, path: str, at: int, end: int) -> Match | None:
        """`core = kiln._core` or `core = import_module("kiln._core")`, with `_core` from `at` to `end`."""
        text = self._project.sources.text(path)
        found = _ALIASED_BEFORE.match(text, max(0, at - _LONGEST_ALIASING), at)
        if found is None or found["is_loaded"]:
            return found if found and "import" in found["is_loaded"] else None
        return found if self._may_be_holder(path, end) else None


def _followed_by(text: str, word: str, what: str) -> list[int]:
    """Several times quicker than going through all occurrences of a word such as `device`."""
    word = re.escape(word)
    # The test for the word's start comes last, so that the search can skip ahead to the literal.
    return [found.start() for found in re.finditer(rf"{word}(?={what})(?<!\w{word})", text)]

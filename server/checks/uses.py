"""The rule `missing-binding`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from ...patterns.expression import WORD, occurrences, pattern
from ...patterns.python import nodes
from ...patterns.python.summary import STAR
from ..features.targets import anchor
from ..index.terms import Owner
from ..paths import STUBS
from ..project import Project
from ..resolver import attributes, imports, natives, sites
from ..resolver.values import Module, Namespace, NativeObject, Value, known
from .certainty import OF_EVERY_CLASS, Certainty
from .findings import Finding
from .stubs import is_for_typing

_ATTRIBUTE = pattern(r"\. (\w++)")
_RECEIVER = pattern(r"\b (\w++) (?= \.\w | [ ]++import\b )")
_IMPORT = pattern(r"[ ]++ import \b \s*+ (?P<star> \* )?")
_ALIASED_AFTER = pattern(r"""[ ]++ as [ ]++ (\w++)""")
_ALIASED_BEFORE = pattern(r"""(?r) (\w++) [ ]*+ (?: :[^=\n]*+ )? = [ ]*+ (?: [\w.]*+ \( ["'] )? [\w.]*+""")
_DYNAMIC = pattern(r"globals\(\) | __getattr__ | sys\.modules | \b exec\( | __path__")
_MOST_ALIASES = 500


class MissingBindings:
    def __init__(self, project: Project, certainty: Certainty) -> None:
        self._project, self._resolver, self._linker, self._certainty = (
            project,
            project.resolver,
            project.linker,
            certainty,
        )

    def everywhere(self) -> Iterator[Finding]:
        """Looks only behind the words that may name something native, and only at names that it may lack."""
        words = self._receivers()
        for path in sorted(self._project.index.stamps):
            held = words.keys() & self._project.index.words_of(path).split()
            yield from self._in_file(path, {word: words[word] for word in held})

    def in_file(self, path: str) -> Iterator[Finding]:
        text, module = self._project.sources.text(path), self._project.sources.summary(path)
        imported = {word for line in text.split("\n") if "import " in line for word in WORD.findall(line)}
        candidates = {
            *module.body.definitions,
            *imported,
            *(name for owner in self._known for name in self._words_for(owner)),
        }
        return self._in_file(path, dict.fromkeys(candidates.intersection(_RECEIVER.findall(text)), frozenset[str]()))

    def _in_file(self, path: str, words: Mapping[str, frozenset[str]]) -> Iterator[Finding]:
        text = self._project.sources.text(path) if words and not path.endswith(STUBS) else ""
        for word, surely_bound in sorted(words.items()):
            for at in occurrences(text, word):
                end = at + len(word)
                if (attribute := _ATTRIBUTE.match(text, end)) and attribute[1] not in surely_bound:
                    asked = [self._resolver.chain(path, at)[-1].body.sites.get(end + 1)]
                elif _IMPORT.match(text, end):
                    values = (
                        d.value
                        for history in self._resolver.chain(path, at)[-1].body.definitions.values()
                        for d in history
                    )
                    asked = [
                        v
                        for v in values
                        if isinstance(v, nodes.Attribute) and isinstance(v.value, nodes.Import) and v.value.at == at
                    ]
                else:
                    continue
                for site in asked:
                    if (
                        isinstance(site, nodes.Attribute)
                        and site.name not in surely_bound
                        and (message := self._complaint(path, site))
                    ):
                        yield Finding(path, (site.at, site.at + len(site.name)), "missing-binding", message)

    def _complaint(self, path: str, site: nodes.Attribute) -> str:
        resolver, name = self._resolver, site.name
        if name.startswith("__") or not (isinstance(site.value, nodes.Import) or self._is_global(path, site.value)):
            return ""
        receivers = resolver.evaluate(path, site.value)
        # Beside a native module, anything else is what a failed import leaves in its place.
        receivers = tuple(value for value in receivers if isinstance(value, Module)) or receivers
        holders = natives.opened(resolver, receivers)
        owners = [self._owners(holder) for holder in holders]
        if not (owners and all(owners)) or len(holders) < len(receivers) or any(self._has(h, name) for h in holders):
            return ""
        if any(isinstance(h, Module) and h.stub and is_for_typing(self._project, h.stub, name) for h in holders):
            return ""
        if nodes.last_name(site.value) in self._certainty.filled_in_python:
            return ""
        owner = owners[0][0]
        guards = (span for scope in resolver.chain(path, site.at) for span in scope.body.guarded)
        if any(start <= site.at <= end for start, end in guards) or self._certainty.is_added_in_python(name, owner):
            return ""
        nearest = self._certainty.nearest(owner, name)
        return f"`{next(iter(self._linker.names(owner)), '?')}` has no binding `{name}`" + (
            f"; did you mean `{nearest[0]}`?" if nearest else ""
        )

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

    def _has(self, holder: Value, name: str) -> bool:
        linker = self._linker
        if isinstance(holder, NativeObject):
            is_class = holder.owner in linker.classes
            return bool(linker.inherited(holder.owner, name) or linker.orphans(name)) or (
                is_class and name in OF_EVERY_CLASS
            )
        if isinstance(holder, Module) and not self._is_python(holder):
            declared = self._resolver.modules.child(holder, name)
            return bool(
                declared or linker.orphans(name) or any(linker.members(owner, name) for owner in self._owners(holder))
            )
        # If a Python module imports the name in vain, the fault is reported there.
        if isinstance(holder, Module) and name in self._project.sources.summary(holder.source).body.definitions:
            return True
        return bool(known(attributes.attribute(self._resolver, holder, name)))

    def _is_python(self, module: Module) -> bool:
        return bool(module.source) and (bool(module.folder) or not imports.extensions(self._resolver, module))

    def _owners(self, holder: Value) -> list[Owner]:
        """The native things that give `holder` its members, if those are all known."""
        match holder:
            case NativeObject(owner):
                owners = [owner]
            case Namespace(registry) if ":" not in registry:
                owners = [Owner(registry)]
            case Module(name, source) if self._is_python(holder):
                stars = self._project.sources.summary(source).body.definitions.get(STAR, [])
                origins = [
                    v
                    for star in stars
                    for v in natives.opened(self._resolver, self._resolver.evaluate(source, star.value))
                ]
                parts = [
                    self._owners(origin) if not (isinstance(origin, Module) and origin.source) else []
                    for origin in origins
                ]
                own = [*filter(self._certainty.members.__contains__, [Owner(name)])]
                is_static = all(parts) and not _DYNAMIC.search(self._project.sources.text(source))
                owners = [*own, *(owner for part in parts for owner in part)] if is_static else []
            case Module(name):
                # `import _core` may mean `kiln._core`, which is enough for a jump only.
                likeliest = imports.likeliest_extensions(self._resolver, holder)
                owners = likeliest if "." in name or all(owner.name == name for owner in likeliest) else []
            case _:
                owners = []
        return owners if all(owner in self._known for owner in owners) else []

    @cached_property
    def _known(self) -> set[Owner]:
        owners = {whole for owner in self._certainty.members for whole in self._linker.wholes(owner)}
        owners = {o for o in owners if (o.name or o in self._linker.classes) and ":" not in o.name}
        return {o for o in owners if self._certainty.knows(o) and not self._is_dynamic_package(o)}

    def _is_dynamic_package(self, owner: Owner) -> bool:
        modules = imports.import_module(self._resolver, anchor(self._project), owner.name) if owner.name else ()
        sources = (
            module.source for module in modules if isinstance(module, Module) and module.folder and module.source
        )
        return any(_DYNAMIC.search(self._project.sources.text(source)) for source in sources)

    def _words_for(self, owner: Owner) -> set[str]:
        return {name.rpartition(".")[2] for name in self._linker.names(owner)}

    def _receivers(self) -> dict[str, frozenset[str]]:
        """The words that may name a known owner, each with the members that all such owners have."""
        members: dict[str, list[frozenset[str]]] = defaultdict(list)
        for owner in self._known:
            spaces = (space for class_ in self._linker.lineage(owner) for space in self._linker.spaces(class_))
            names = frozenset(name for space in spaces for name in self._certainty.members.get(space, ()))
            for word in self._words_for(owner):
                members[word].append(names)
        words = {word: frozenset[str].intersection(*sets) for word, sets in members.items()}
        # Only modules and namespaces go by other names often enough to be worth following.
        pending = sorted({word for owner in self._known if owner.name for word in self._words_for(owner)})
        for word in pending:
            for alias in sorted(
                {alias for path in self._project.index.mentioners(word) for alias in self._aliases(path, word)}
            ):
                if alias not in words and len(pending) < _MOST_ALIASES:
                    pending.append(alias)
                words[alias] = words.get(alias, words[word]) & words[word]
        return words

    def _aliases(self, path: str, word: str) -> Iterator[str]:
        text = self._project.sources.text(path)
        for at in occurrences(text, word):
            end = at + len(word)
            if (after := _IMPORT.match(text, end)) and after["star"]:
                if self._owners(module := self._resolver.modules.of_file(path)):
                    yield module.name.rpartition(".")[2]
            elif alias := _ALIASED_AFTER.match(text, end) or (
                text[end : end + 1] in "\n'\" " and _ALIASED_BEFORE.match(text, max(0, at - 200), at)
            ):
                values = sites.values_at(self._resolver, path, alias.start(1), alias[1])
                if any(map(self._owners, natives.opened(self._resolver, values))):
                    yield alias[1]

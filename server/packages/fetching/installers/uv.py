"""uv's indexes, in its order: those that the project pins a package to, or else the variables' and then the files'."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from .....patterns.expression import pattern
from ...environment.names import canonical_name
from ..addresses import Login, host_of, is_valid, without_login
from . import uv_files
from .files import BadConfiguration, as_address, as_seconds
from .records import PUBLIC_INDEX, USUAL_TIMEOUT, Configuration, Index, Lookup, Transport
from .uv_files import IndexEntry, IndexOptions, ProjectFile, SettingsFile

_NAMED = pattern(r"(?P<name> [\w.-]++ ) = (?P<address> .+ )")  # shelf=https://…
_NOT_IN_A_VARIABLE = pattern(r"[^A-Z0-9]")


def configuration(lookup: Lookup) -> Configuration:
    uv = _Uv(lookup)
    pinned = uv.pinned()
    return Configuration([uv.index(entry) for entry in pinned or uv.for_any_package()], bool(pinned))


class _Uv:
    """In each of its lists, what comes first overrides the rest."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._files = uv_files.settings_files(lookup.project)
        self._options: list[tuple[Path, IndexOptions]] = [
            *((file.path, file.settings.pip) for file in self._files),
            *((file.path, file.settings) for file in self._files),
        ]
        self._declared = _declared_in(self._files)
        self._declared_by_user = _declared_in(file for file in self._files if file.is_users)
        self._given = [
            *self._in_variable("UV_INDEX"),
            *self._in_variable("UV_EXTRA_INDEX_URL"),
            *(replace(entry, default=True) for entry in self._in_variable("UV_DEFAULT_INDEX")),
            *(replace(entry, default=True) for entry in self._in_variable("UV_INDEX_URL")),
        ]

    def pinned(self) -> list[IndexEntry]:
        projects = uv_files.project_files(self._lookup.project)
        found: list[IndexEntry] = []
        for project in projects:
            in_reach = (entry for path, table in (project, *projects) for entry in _located(table.index, path))
            by_name = _first_by_name([*self._given, *in_reach, *self._declared])
            for name in self._pins_in(project):
                if name not in by_name:
                    raise BadConfiguration(project.path, f"`tool.uv.sources` names the unknown index `{name}`")
                found.append(by_name[name])
        return found

    def for_any_package(self) -> list[IndexEntry]:
        flat = list(self._find_links())
        if next((options.no_index for _, options in self._options if options.no_index is not None), False):
            return flat
        entries = [*self._given, *self._declared, *self._in_pips_style(), IndexEntry(PUBLIC_INDEX, default=True)]
        by_name = _first_by_name(entries)
        in_force = [entry for entry in entries if by_name.get(entry.name, entry) is entry]
        default = next(entry for entry in in_force if entry.default)
        ordered = (*flat, *(entry for entry in in_force if not entry.default), default)
        return [entry for entry in ordered if not entry.explicit]

    def index(self, entry: IndexEntry) -> Index:
        strategies = (os.environ.get("UV_INDEX_STRATEGY"), *(options.index_strategy for _, options in self._options))
        is_flat, strategy = entry.format == "flat", next(filter(None, strategies), "first-index")
        return Index(
            entry.url,
            self._transport(),
            self._login_in_variables(entry) or uv_files.stored_login(without_login(entry.url)),
            is_flat=is_flat,
            is_default=entry.default,
            claims_names=strategy == "first-index" and not is_flat,
            absent_statuses=entry.ignore_error_codes,
        )

    def _pins_in(self, project: ProjectFile) -> list[str]:
        """The names of the indexes."""
        own = (pins for name, pins in project.table.sources.items() if canonical_name(name) == self._lookup.package)
        pins = [pin for each in own for pin in (each if isinstance(each, list) else [each])]
        return [pin.index for pin in pins if pin.index and self._lookup.meets(pin.marker, project.path)]

    def _in_variable(self, variable: str) -> Iterator[IndexEntry]:
        """Each word is an address, `name=address`, or the name of an index that a file declares."""
        declared = _first_by_name(self._declared)
        for word in os.environ.get(variable, "").split():
            if word in declared:
                yield replace(declared[word], explicit=False)
            elif named := _NAMED.fullmatch(word):
                yield IndexEntry(as_address(named["address"], self._lookup.project, variable), named["name"])
            else:
                yield IndexEntry(as_address(word, self._lookup.project, variable))

    def _in_pips_style(self) -> Iterator[IndexEntry]:
        for path, options in self._options:
            yield from _located(map(IndexEntry, options.extra_index_url), path)
            if options.index_url:
                yield from _located([IndexEntry(options.index_url, default=True)], path)

    def _find_links(self) -> Iterator[IndexEntry]:
        for text in filter(None, os.environ.get("UV_FIND_LINKS", "").split(",")):
            yield IndexEntry(as_address(text.strip(), self._lookup.project, "UV_FIND_LINKS"), format="flat")
        for path, options in self._options:
            yield from _located((IndexEntry(text, format="flat") for text in options.find_links), path)

    def _login_in_variables(self, entry: IndexEntry) -> Login | None:
        """It goes by the index's name. A project does not get it by giving the user's name for one host to another."""
        users_own = _first_by_name([*self._given, *self._declared_by_user]).get(entry.name, entry)
        if not entry.name or host_of(users_own.url) != host_of(entry.url):
            return None
        prefix = f"UV_INDEX_{_NOT_IN_A_VARIABLE.sub('_', entry.name.upper())}"
        login = Login(os.environ.get(f"{prefix}_USERNAME", ""), os.environ.get(f"{prefix}_PASSWORD", ""))
        return login if any(login) else None

    def _transport(self) -> Transport:
        in_files = (host for file in self._files for host in file.settings.allow_insecure_host)
        insecure = (*os.environ.get("UV_INSECURE_HOST", "").split(), *in_files)
        timeout = os.environ.get("UV_HTTP_TIMEOUT")
        return Transport(
            client_certificate=os.environ.get("SSL_CLIENT_CERT", ""),
            trusted_hosts=tuple(host_of(host) if is_valid(host) else host for host in insecure),
            allows_http=True,
            timeout=as_seconds(timeout, "UV_HTTP_TIMEOUT") if timeout else USUAL_TIMEOUT,
        )


def _declared_in(files: Iterable[SettingsFile]) -> list[IndexEntry]:
    return [entry for file in files for entry in _located(file.settings.index, file.path)]


def _located(entries: Iterable[IndexEntry], file: Path) -> list[IndexEntry]:
    """With addresses in place of paths, which are from the file that has them."""
    return [replace(entry, url=as_address(entry.url, file.parent, file)) for entry in entries]


def _first_by_name(entries: Iterable[IndexEntry]) -> dict[str, IndexEntry]:
    return {entry.name: entry for entry in reversed(list(entries)) if entry.name}

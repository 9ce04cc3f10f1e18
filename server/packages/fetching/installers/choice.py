"""One list of indexes from the three installers' configurations, such that a private name stays private."""

import os
from pathlib import Path

from ..addresses import host_of, login_in, without_secrets
from ..reports import Report
from . import pip, poetry, uv
from .files import BadConfiguration
from .records import Configuration, Index, Lookup, Transport

_INSTALLERS = {"pip": pip.configuration, "uv": uv.configuration, "poetry": poetry.configuration}


def project_folder(root: Path, prefix: Path) -> Path:
    """Where the installer is run: beside an environment that lies in a project below `root`, or else around `root`."""
    beside = [prefix.parent] if prefix.parent.is_relative_to(root) else []
    return next((each for each in (*beside, root, *root.parents) if os.path.isfile(each / "pyproject.toml")), root)


def indexes_for(lookup: Lookup, installer: str, report: Report) -> list[Index]:
    """In the order in which they are asked. `installer` is the one that installed the package, and may be any.

    A pin decides alone, and so does an installer that would not ask the public index. Where it would, the indexes that
    the others know come before that, since an index on its command line leaves no trace.
    """
    if installer in _INSTALLERS:
        own = _INSTALLERS[installer](lookup)
        configurations = [own, *_readable(lookup, report, besides=installer)]
        asks_public = own.asks_public
    else:
        own, configurations = None, [read(lookup) for read in _INSTALLERS.values()]
        asks_public = all(each.asks_public for each in configurations)
    if pinned := [each for each in configurations if each.is_pinned]:
        return _private_first(pinned[0].indexes)
    if own and not asks_public:
        return _private_first(own.indexes)
    merged = (index for each in configurations for index in each.indexes)
    return _private_first([index for index in merged if asks_public or not index.is_public])


def index_at(address: str, lookup: Lookup, report: Report) -> Index:
    """An address that no configuration gave. It is reached as the nearest index on its host is, or else as by pip."""
    configured = (index for each in _readable(lookup, report) for index in each.indexes)
    on_host = [index for index in configured if _server_of(index.address) == _server_of(address)]
    if on_host:
        nearest = max(on_host, key=lambda index: f"{_bare(address)}/".startswith(f"{_bare(index.address)}/"))
        return Index(address, nearest.transport, login_in(nearest.address) or nearest.login)
    try:
        return Index(address, pip.transport(lookup))
    except BadConfiguration:  # which has been reported
        return Index(address, Transport())


def _readable(lookup: Lookup, report: Report, besides: str = "") -> list[Configuration]:
    """A configuration that the package was not installed by does not stop its fetch by being broken."""
    found: list[Configuration] = []
    for installer, read in _INSTALLERS.items():
        if installer != besides:
            try:
                found.append(read(lookup))
            except BadConfiguration as error:
                report.say(f"{error} The rest of {installer}'s configuration is skipped with it.")
    return found


def _private_first(indexes: list[Index]) -> list[Index]:
    """Each address once, as the first that has it is configured."""
    distinct: dict[str, Index] = {}
    for index in indexes:
        distinct.setdefault(_bare(index.address), index)
    return sorted(distinct.values(), key=lambda index: (index.is_public, index.is_default))


def _server_of(address: str) -> str:
    return f"{address.partition(':')[0]}://{host_of(address)}"


def _bare(address: str) -> str:
    return without_secrets(address).rstrip("/")

"""What is asked of an installer's configuration, and what it answers."""

from pathlib import Path
from typing import NamedTuple

from packaging.markers import Marker
from unearth import PackageFinder

from ..addresses import Login, host_of
from .files import BadConfiguration

PUBLIC_INDEX = PackageFinder().sources[0]["url"]  # the one that installers use when they are given none
USUAL_TIMEOUT = 30.0


class Lookup(NamedTuple):
    package: str  # its normalised name
    project: Path  # where the installer is run
    prefix: Path  # the environment's folder
    python: str  # the environment's version of Python, or empty

    def meets(self, marker: str, file: Path) -> bool:
        """Whether a condition such as `sys_platform == 'linux'` holds here. Any extra may have been asked for."""
        if not marker or "extra" in marker:
            return True
        versions = {"python_full_version": self.python, "python_version": self.python.rpartition(".")[0]}
        try:
            return Marker(marker).evaluate(versions if self.python else None)
        except (ValueError, KeyError):
            raise BadConfiguration(file, f"the marker `{marker}` is not valid") from None


class Transport(NamedTuple):
    """How an installer connects."""

    authorities: str = ""  # a file or a folder of certificates to trust, besides the system's
    client_certificate: str = ""  # a file with the user's own certificate and its key
    trusted_hosts: tuple[str, ...] = ()  # each `host` or `host:port`, which needs no valid certificate and no https
    allows_http: bool = False  # for the index's own host, without that being trusted
    proxy: str = ""  # in place of the one that `HTTPS_PROXY` and the like name
    timeout: float = USUAL_TIMEOUT  # in seconds of silence


class Index(NamedTuple):
    address: str  # which may hold a login
    transport: Transport
    login: Login | None = None  # one that is configured apart from the address
    is_flat: bool = False  # one page or folder has the files of all packages, as with `--find-links`
    is_default: bool = False  # it takes the place of the public index, which it is likely to mirror
    claims_names: bool = False  # if it has any version of a package, no later index is asked
    absent_statuses: tuple[int, ...] = ()  # those besides 404 and 410 by which it says that it lacks a package

    @property
    def is_public(self) -> bool:
        return host_of(self.address) == host_of(PUBLIC_INDEX)


class Configuration(NamedTuple):
    """One installer's, for one package."""

    indexes: list[Index]  # in its order, with the public one if it would ask that
    is_pinned: bool = False  # the project names these for this very package

    @property
    def asks_public(self) -> bool:
        return any(index.is_public for index in self.indexes)

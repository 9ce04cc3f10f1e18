"""Which Python environment a project uses, where its packages are, and which version of Python it has."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ....patterns.expression import pattern
from ...paths import SITE_FOLDERS, upwards
from ...workspace.reading import text_or_nothing

_VIRTUAL, _CONDA = "pyvenv.cfg", "conda-meta"
_USUAL_FOLDERS = (".venv", "venv", "env", ".pixi/envs/default")
_SITES = ("local/lib/python3*/*-packages", "lib/p*3*/*-packages", "lib64/python3*/*-packages", "Lib/site-packages")
# The user's base folder, and the packages below it: on Linux, for a framework build on macOS, and on Windows.
_USER_SITES = {
    "~/.local": "lib/python3.{}/site-packages",
    "~/Library/Python": "3.{}/lib/python/site-packages",
    "$APPDATA/Python": "Python3{}/site-packages",
}
_ENTRY = pattern(r"(?m) ^ (?P<key> [\w-]++ ) [ ]*+ = [ ]*+ (?P<value> [^\n]*\S )")  # home = /usr/bin
_VERSION = pattern(r"3 \. \d++ \. \d++ (?: (?: a | b | rc ) \d++ )?")  # 3.12.1, 3.14.0rc2
_MINOR = pattern(r"python (?P<minor> 3 \. \d++ )")  # python3.12


class Environment(NamedTuple):
    """`origin` says how it was found. `sites` hold its packages, in Python's order. `python` is a version, or empty."""

    prefix: str
    origin: str
    sites: tuple[str, ...]
    python: str


class NoEnvironment(Exception):
    """A setting names one that is not there. The message says so."""


def environment_of(root: str, setting: str) -> Environment | None:
    """`setting` is the path of an environment or of its interpreter, from the root, or else empty."""
    if setting:
        path = os.path.normpath(os.path.join(root, os.path.expanduser(setting)))
        if os.path.exists(path) and (named := _at(path, "named by the editor or by `python-environment`")):
            return named
        raise NoEnvironment(f"`python-environment` names {path}, which is no Python environment and no interpreter")
    return next(filter(None, (_at(prefix, origin) for prefix, origin in _candidates(root) if prefix)), None)


def environment_around(path: str) -> Environment | None:
    """That of an installed file, whose own folder of packages comes first."""
    site = next((folder for folder in upwards(path) if os.path.basename(folder) in SITE_FOLDERS), None)
    if site is None:
        return None
    above = (_at(folder, "around the file") for folder in list(upwards(site))[2:4])
    around = next((found for found in above if found and site in found.sites), None)
    return around and around._replace(sites=tuple(dict.fromkeys((site, *around.sites))))


def _candidates(root: str) -> Iterator[tuple[str, str]]:
    """Conda's base environment is active in every shell, so it says less than one in the project does."""
    conda = os.environ.get("CONDA_PREFIX", ""), "the active conda environment"
    yield os.environ.get("VIRTUAL_ENV", ""), "the active virtual environment"
    if os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield conda
    others = sorted(mark.parent for name in (_VIRTUAL, _CONDA) for mark in Path(root).glob(f"*/{name}"))
    yield from ((str(Path(root, folder)), "in the project") for folder in (*_USUAL_FOLDERS, *others))
    yield conda


def _at(path: str, origin: str) -> Environment | None:
    """An interpreter's link is not followed, since a virtual environment's leads out of it."""
    prefix, minor = Path(os.path.abspath(path)), ""
    if not os.path.isdir(prefix):
        minor = _minor_in(os.path.basename(os.path.realpath(prefix)))
        prefix = _prefix_above(prefix.parent)
    configuration = dict(_ENTRY.findall(text_or_nothing(str(prefix / _VIRTUAL))))
    sites = _sites(prefix, "" if configuration else minor)
    if not sites:
        return None
    minor = minor or _minor_in(sites[0])
    python = _python_version(prefix, configuration, minor)
    if not configuration:
        sites = _user_sites(minor or python) + sites
    elif configuration.get("include-system-site-packages") == "true" and "home" in configuration:
        sites += _user_sites(minor or python) + _sites(_prefix_above(Path(configuration["home"])), minor)
    return Environment(str(prefix), origin, tuple(dict.fromkeys(sites)), python)


def _prefix_above(programs: Path) -> Path:
    return programs.parent if programs.name in ("bin", "Scripts") else programs


def _sites(prefix: Path, minor: str) -> list[str]:
    """A system's prefix may hold those of several versions. A link, such as `lib64`, only repeats one."""
    found = (site.relative_to(prefix) for layout in _SITES for site in sorted(prefix.glob(layout)))
    real = Path(os.path.realpath(prefix))
    own = (site for site in found if Path(os.path.realpath(real / site)) == real / site)
    return [str(prefix / site) for site in own if not minor or _minor_in(str(site)) in ("", minor)]


def _user_sites(version: str) -> list[str]:
    """Where `pip install --user` puts the packages for a version of Python, such as 3.12 or 3.12.4."""
    if not version or os.environ.get("PYTHONNOUSERSITE"):
        return []
    minor = version.split(".")[1]
    sites = (
        Path(os.environ.get("PYTHONUSERBASE") or os.path.expanduser(os.path.expandvars(base)), layout.format(minor))
        for base, layout in _USER_SITES.items()
    )
    return [os.path.abspath(site) for site in sites if os.path.isdir(site)]


def _minor_in(path: str) -> str:
    return "".join(_MINOR.findall(path)[-1:])


def _python_version(prefix: Path, configuration: dict[str, str], minor: str) -> str:
    """From a virtual environment's configuration, conda's record of the package, or the interpreter's own header."""
    base = _prefix_above(Path(configuration["home"])) if "home" in configuration else prefix
    headers = (*base.glob(f"include/python{minor}*/patchlevel.h"), *base.glob("include/patchlevel.h"))
    statements = (
        *(configuration.get(key, "") for key in ("version", "version_info")),
        *(record.name for record in prefix.glob(f"{_CONDA}/python-3*.json")),
        *(text_or_nothing(str(header)).partition("define PY_VERSION ")[2] for header in headers),
    )
    return next((found[0] for found in map(_VERSION.search, statements) if found), "")

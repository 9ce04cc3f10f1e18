"""One installed package, as its metadata describes it."""

import contextlib
import csv
import hashlib
import logging
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ....patterns.expression import WORD, pattern
from ....patterns.languages import defines_bindings
from ...workspace.reading import text_or_nothing
from .names import canonical_name

if TYPE_CHECKING:
    from importlib.metadata import PackageMetadata

log = logging.getLogger(__name__)

_COMPILED = (".so", ".pyd", ".dylib", ".dll")
_FORGE = pattern(r"https:// (?: github\.com | gitlab\.com | codeberg\.org ) / (?! sponsors/ ) [\w.-]++ / [\w.-]++")
_CODE_LABEL = pattern(r"(?i) source [ _-]? (?: code )? | repo (?: sitory )? | code | git (?: hub | lab )?")
# git_revision = "0123…"
_COMMIT = pattern(r"(?i) (?: git | commit | revision ) [\w-]*+ [^\n]{0,20}? ['\"] g? (?P<commit> [0-9a-f]{40} ) ['\"]")
_VERSION_FILES = ("version.py", "_version.py")
_LOCAL_PATH = pattern(r"file: (?: // [^/]*+ )? (?P<path> / [^?\#]*+ )")  # file:///home/me/kiln
# They ship a `direct_url.json` that names the folder in which their own build ran.
_SYSTEM_INSTALLERS = ("conda", "rpm", "debian", "dpkg", "brew")
_SAMPLED_FILES = 16


class _Folder(msgspec.Struct):
    editable: bool = False


class _Repository(msgspec.Struct):
    commit_id: str = ""


class _Archive(msgspec.Struct):
    hashes: dict[str, str] = msgspec.field(default_factory=dict[str, str])  # by the algorithm's name
    hash: str = ""  # `sha256=…`, as older installers write it

    @property
    def all_hashes(self) -> dict[str, str]:
        algorithm, _, digest = self.hash.partition("=")
        return self.hashes or ({algorithm: digest} if digest else {})


class DirectUrl(msgspec.Struct):
    """Where a package was installed from, if not from an index."""

    url: str = ""  # empty if the file is malformed
    dir_info: _Folder = msgspec.field(default_factory=_Folder)  # filled in for a folder
    vcs_info: _Repository = msgspec.field(default_factory=_Repository)  # for a repository
    archive_info: _Archive = msgspec.field(default_factory=_Archive)  # for a wheel or an archive of source


class Distribution:
    """Each file of the metadata is read when it is first needed. `name` is normalised."""

    def __init__(self, site: Path, metadata_folder: Path, linked_checkout: str = "") -> None:
        self.site, self._linked_checkout = str(site), linked_checkout
        self.name = canonical_name(metadata_folder.stem.partition("-")[0])
        self._folder = metadata_folder

    @cached_property
    def version(self) -> str:
        return "".join(self._fields("Version")[:1])

    @cached_property
    def summary(self) -> str:
        return "".join(self._fields("Summary")[:1])

    @cached_property
    def installer(self) -> str:
        """Such as `pip`, `uv`, `poetry` or `conda`: the first word of what it calls itself. It may be empty."""
        found = WORD.match(self._text("INSTALLER").strip().lower())
        return found[0] if found else ""

    @cached_property
    def requires(self) -> list[str]:
        """Without those that only an extra needs. The other markers are of a machine that may not be this one."""
        from packaging.requirements import InvalidRequirement, Requirement  # the import takes a while

        names: list[str] = []
        for field in self._fields("Requires-Dist"):
            with contextlib.suppress(InvalidRequirement):
                if "extra" not in WORD.findall(str((requirement := Requirement(field)).marker)):
                    names.append(canonical_name(requirement.name))
        return names

    @cached_property
    def modules(self) -> list[str]:
        """The names that it can be imported by."""
        names = {file.partition("/")[0].partition(".")[0] for file in self._files if file.endswith((".py", *_COMPILED))}
        if self.checkout:
            names = {name for name in names if not name.startswith("__editable__")} | self._editable_modules()
        return sorted(name for name in names if name.isidentifier())

    @cached_property
    def parts(self) -> list[str]:
        """`ware.glaze` and `ware.slip`, if it shares the namespace package `ware` with others. As a rule, none."""
        shared = tuple(f"{name}/" for name in self.modules if f"{name}/__init__.py" not in self._files)
        inner = (file.split("/")[:2] for file in self._files if shared and file.startswith(shared))
        return sorted({f"{top}.{name.partition('.')[0]}" for top, name in inner})

    def has_whole(self, module: str) -> bool:
        """Whether this top-level module is all its own, as a namespace package is not."""
        return any(file.startswith((f"{module}.", f"{module}/__init__.")) for file in self._files)

    @cached_property
    def is_native(self) -> bool:
        """An editable one may be, since what is compiled of it is in no record."""
        return bool(self.checkout) or any(file.endswith(_COMPILED) or defines_bindings(file) for file in self._files)

    @property
    def is_compiled(self) -> bool:
        return any(file.endswith(_COMPILED) for file in self._files)

    @cached_property
    def checkout(self) -> str:
        """The folder of an editable install, or else empty."""
        direct = self.direct_url
        found = _LOCAL_PATH.match(direct.url) if direct and direct.dir_info.editable else None
        if found is None:
            return self._linked_checkout
        from urllib.request import url2pathname  # the import takes a while

        return os.path.normpath(url2pathname(found["path"]))

    @cached_property
    def direct_url(self) -> DirectUrl | None:
        """None if it came from an index, as far as can be told."""
        if self.installer in _SYSTEM_INSTALLERS or not os.path.exists(self._folder / "direct_url.json"):
            return None
        try:
            return msgspec.json.decode(self._text("direct_url.json"), type=DirectUrl)
        except msgspec.MsgspecError as error:
            log.warning("%s: direct_url.json is left out, because it is malformed: %s", self._folder, error)
            return DirectUrl()

    @cached_property
    def direct_id(self) -> str:
        """Tells what was installed from no index from all else of its version. Empty if it came from one."""
        if (direct := self.direct_url) is None:
            return ""
        hashes = sorted(direct.archive_info.all_hashes.values())
        # Where nothing names the content, as with a folder, the hashes of the installed files do.
        return direct.vcs_info.commit_id or _digest(*hashes or (direct.url, self._text("RECORD")))

    @cached_property
    def python_files(self) -> list[str]:
        """By their paths in the folder of packages, the outermost first."""
        own = (file for file in self._files if file.endswith(".py") and not file.startswith(("../", "/")))
        return sorted(own, key=lambda file: (file.count("/"), file))

    @cached_property
    def samples(self) -> frozenset[str]:
        """Digests of its summary and of some of its Python, by which it can be told from a namesake."""
        texts = (text_or_nothing(os.path.join(self.site, file)) for file in self.python_files[:_SAMPLED_FILES])
        return frozenset(_digest(*words) for text in (self.summary, *texts) if (words := text.split()))

    @cached_property
    def repository(self) -> str:
        """The address that the metadata gives for its code, whatever its scheme is, or else empty."""
        if self.direct_url and self.direct_url.vcs_info.commit_id:
            return self.direct_url.url
        labelled = [field.partition(",")[::2] for field in self._fields("Project-URL")]
        of_code = [address.strip() for label, address in labelled if _CODE_LABEL.fullmatch(label.strip())]
        others = [
            *self._fields("Home-page"),
            *(address.strip() for _, address in labelled),
            *self._fields("Download-URL"),
        ]
        if of_code:
            return found[0] if (found := _FORGE.match(of_code[0])) else of_code[0]
        return next((found[0] for found in map(_FORGE.match, others) if found), "")

    @cached_property
    def commit(self) -> str:
        """The one that it was built from, as the installer or the package's own build has noted it, or else empty."""
        files = (os.path.join(self.site, module, name) for module in self.modules for name in _VERSION_FILES)
        noted = (found["commit"] for file in files if (found := _COMMIT.search(text_or_nothing(file))))
        return (self.direct_url and self.direct_url.vcs_info.commit_id) or next(noted, "")

    @cached_property
    def _files(self) -> list[str]:
        """`importlib.metadata` makes a path object of each, which takes seconds for a large environment."""
        if record := self._text("RECORD"):
            return self._recorded_in(record)
        # A system's package manager leaves no record.
        site, tops = Path(self.site), [name for name in self._text("top_level.txt").split() if name.isidentifier()]
        files = (file for top in tops for layout in (f"{top}.*", f"{top}/**/*") for file in site.glob(layout))
        return [file.relative_to(site).as_posix() for file in files]

    def _recorded_in(self, record: str) -> list[str]:
        try:
            return [row[0] for row in csv.reader(record.split("\n")) if row]
        except csv.Error as error:
            log.warning("%s: its RECORD cannot be read: %s", self._folder, error)
            return []

    def _editable_modules(self) -> set[str]:
        """Those that it states, those in the folders that it puts on the path, and one of its own name."""
        listings = (text_or_nothing(os.path.join(self.site, file)) for file in self._files if file.endswith(".pth"))
        folders = (Path(line) for listing in listings for line in listing.split("\n") if os.path.isabs(line))
        packages = (file.parent.name for folder in folders for file in folder.glob("*/__init__.py"))
        stated = self._text("top_level.txt").split()
        return set(stated or (*packages, self.name.replace("-", "_")))

    def _fields(self, key: str) -> list[str]:
        return self._headers.get_all(key, []) if self._headers else []

    @cached_property
    def _headers(self) -> "PackageMetadata | None":
        from importlib.metadata import PathDistribution  # the import takes a while

        try:
            return PathDistribution(self._folder).metadata
        except (OSError, ValueError, TypeError) as error:
            log.warning("%s: its metadata cannot be read: %s", self._folder, error)
            return None

    def _text(self, name: str) -> str:
        return text_or_nothing(str(self._folder / name))


def distributions_in(site: Path) -> Iterator[Distribution]:
    """In the order in which Python would find their modules."""
    for layout in ("*.dist-info", "*.egg-info"):
        yield from (Distribution(site, folder) for folder in sorted(site.glob(layout)))
    for link in sorted(site.glob("*.egg-link")):
        yield from _linked_by(link)


def _linked_by(link: Path) -> Iterator[Distribution]:
    """`setup.py develop` writes two lines: the folder that has the metadata, and the way from there to the checkout."""
    target, _, way_up = text_or_nothing(str(link)).partition("\n")
    folder = link.parent / target.strip()
    for metadata in sorted(folder.glob("*.egg-info")):
        if canonical_name(metadata.stem) == canonical_name(link.stem):
            yield Distribution(link.parent, metadata, os.path.normpath(folder / way_up.strip()))


def _digest(*words: str) -> str:
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:16]

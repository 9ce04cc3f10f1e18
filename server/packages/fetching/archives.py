"""Unpacking a source release. Only plain files are taken from it, so no link can lead out of its folder."""

import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from .reports import FetchFailed, Report

SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip")
MOST_BYTES = 4 * 2**30  # packed or unpacked; PyTorch's release, with all its submodules, unpacks to 1.5 GB
_MOST_FILES = 500_000
_MOST_PADDING = 2**24  # bytes behind a tar file's last entry; the usual is up to 10 KB
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,  # a zip file that is encrypted, or packed by an unknown method
    ValueError,  # a name that no file can have
)


class _Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


def unpack(archive: Path, folder: Path, report: Report) -> Path:
    """Returns the top of the tree: the one folder that a release holds, or else `folder`."""
    written, packed = 0, archive.stat().st_size
    folder.mkdir()
    try:
        with archive.open("rb") as file:
            for count, entry in enumerate(_zipped(file) if archive.suffix == ".zip" else _tarred(file), 1):
                written += entry.size
                check_size(archive.name, written)
                if count > _MOST_FILES:
                    raise FetchFailed(f"{archive.name} holds more than the limit of {_MOST_FILES:,} files.")
                _write(entry, _inside(folder, entry.name, archive))
                report.progress("unpacking", file.tell(), packed)
    except _DAMAGE as error:
        raise FetchFailed(f"{archive.name} is damaged, or no archive: {error}.") from None
    match list(folder.iterdir()):
        case []:
            raise FetchFailed(f"{archive.name} holds no files.")
        case [only] if only.is_dir():
            return only
        case _:
            return folder


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise FetchFailed(f"{name} is larger than the limit of {MOST_BYTES // 2**30} GB. Give a folder with `--from`.")


def _tarred(file: IO[bytes]) -> Iterator[_Entry]:
    with tarfile.open(fileobj=file) as archive:
        yield from (
            _Entry(each.name, each.size, partial(archive.extractfile, each)) for each in archive if each.isreg()
        )
        _check_end(archive)


def _check_end(archive: tarfile.TarFile) -> None:
    """`tarfile` takes a cut or garbled header for the end, and stops before a compressed stream's checksum."""
    archive.fileobj.seek(archive.offset)
    if not archive.fileobj.read(_MOST_PADDING).startswith(bytes(tarfile.BLOCKSIZE)):
        raise tarfile.ReadError("it breaks off before its end")


def _zipped(file: IO[bytes]) -> Iterator[_Entry]:
    with zipfile.ZipFile(file) as archive:
        files = (each for each in archive.infolist() if not each.is_dir())
        yield from (_Entry(each.filename, each.file_size, partial(archive.open, each)) for each in files)


def _inside(folder: Path, name: str, archive: Path) -> Path:
    """The name is read as Windows would, which has more ways out of a folder."""
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts:
        raise FetchFailed(f"{archive.name} is refused, because its entry {name} would land outside its folder.")
    return folder.joinpath(*path.parts)


def _write(entry: _Entry, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if content := entry.open():
        with content, path.open("wb") as file:
            shutil.copyfileobj(content, file)

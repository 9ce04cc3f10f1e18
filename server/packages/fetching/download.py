"""Getting an archive onto the disk, and checking its hash."""

import hashlib
from pathlib import Path

from unearth import Link

from . import connection
from .addresses import file_name_in, is_local, without_secrets
from .archives import check_size
from .installers.records import Index
from .reports import OTHERWISE, FetchFailed, Report

_AS_STORED = {"Accept-Encoding": "identity"}  # some servers declare a `.tar.gz` as encoded, which must not be undone
_HASHES = ("sha512", "sha384", "sha256", "sha224", "blake2b", "sha1", "md5")


def download(link: Link, index: Index, folder: Path, report: Report) -> Path:
    """Returns the file, which is in `folder` unless it was on this machine already. `index` says how to connect."""
    report.say(f"from {without_secrets(link.url_without_fragment)}")
    given = link.hash_option or {}
    algorithm = next((each for each in _HASHES if each in given), "")
    if not algorithm:
        report.say("no hash is given for it, so none is checked")
    if is_local(link.url):
        file = link.file_path
        if not file.is_file():
            raise FetchFailed(f"There is no file {file}. {OTHERWISE}")
    else:
        file = folder / file_name_in(link.url)
        _receive(link, index, file, report)
    if algorithm and _digest(file, algorithm) != str(given[algorithm][0]).lower():
        raise FetchFailed(f"{file.name} does not have the hash that is given for it. {OTHERWISE}")
    return file


def _receive(link: Link, index: Index, file: Path, report: Report) -> None:
    failure = f"{file.name} could not be downloaded"
    try:
        with connection.get(link.url, index, _AS_STORED) as response, file.open("wb") as written:
            if (status := response.status_code) != 200:
                advice = connection.LOGIN_ADVICE if status in connection.REFUSALS else OTHERWISE
                raise FetchFailed(f"{failure} (status {status}). {advice}")
            total = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_raw():
                written.write(chunk)
                check_size(file.name, max(written.tell(), total))
                report.progress("downloading", written.tell(), total or None)
    except connection.RequestFailed as error:
        raise FetchFailed(f"{failure} ({error}). Check the network.") from None


def _digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()

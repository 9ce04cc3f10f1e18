"""A shallow checkout of one commit, by git, with the user's own configuration and with no hook."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from packaging.version import InvalidVersion, Version

from ....patterns.expression import pattern
from ...workspace.files.git import SET_BY_HOOKS
from ..environment.names import canonical_name
from .addresses import without_secrets
from .reports import FetchFailed, Report

_OPTIONS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.symlinks=false", "-c", "core.fsmonitor=false")
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "LC_ALL": "C"}
_GIVES_UP = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120"}  # after two silent minutes
_TAG = pattern(
    r"refs/tags/ (?P<tag> (?: (?P<prefix> \D.*? ) [-_/] )?? v? (?P<version> \d [\w.!-]*+ ) ) $"
)  # kiln2-v1.2
_PREFIXES = ("", "release", "releases", "rel", "version", "py", "python")
_PROGRESS = pattern(r"(?P<activity> Receiving [ ] objects | Updating [ ] files ) : [ ]*+ (?P<percent> \d++ ) %")


class NoSuchRevision(FetchFailed):
    """The repository answers, and has neither the commit nor the tag."""


class Repository:
    """`scratch` is a folder for git's own files and the tree."""

    def __init__(self, address: str, scratch: Path, report: Report) -> None:
        self._address, self._scratch, self._report = address, scratch, report
        self._shown = without_secrets(address)

    def release(self, name: str, version: str, commit: str) -> Path:
        """The tree at `commit`, or else at the version's tag."""
        self._report.say(f"from {self._shown}")
        tags = list(self._tags_of(name, version))
        if commit:
            try:
                return self.at(commit)
            except FetchFailed:
                self._report.say(f"it does not give the commit {commit}")
        if not tags:
            raise NoSuchRevision(
                f"{self._shown} has no tag for {version}. Name a revision with `--from`, as ADDRESS@REV."
            )
        return self.at(tags[0])

    def at(self, revision: str) -> Path:
        tree = self._scratch / "tree"
        tree.mkdir(exist_ok=True)
        self._git("init", "--quiet", "--bare", "--template=")
        self._git(
            "fetch", "--progress", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", self._address, revision
        )
        self._git(f"--work-tree={tree}", "checkout", "--progress", "--force", "--detach", "FETCH_HEAD")
        self._report.say(f"at {revision.removeprefix('refs/tags/')}")
        return tree

    def _tags_of(self, name: str, version: str) -> Iterator[str]:
        """`v1.2`, `1.2.0` or `kiln-1.2`, and not another package's `glaze-1.2`."""
        for line in self._git("ls-remote", "--tags", "--refs", "--", self._address):
            found = _TAG.search(line)
            if (
                found
                and canonical_name(found["prefix"] or "") in (name, *_PREFIXES)
                and _is_same(found["version"], version)
            ):
                yield f"refs/tags/{found['tag']}"

    def _git(self, *arguments: str) -> list[str]:
        """The lines of its output."""
        program = shutil.which("git")
        if not program or not os.path.isabs(program):
            raise FetchFailed("This takes git, which is not on the path. Install it, or give a folder with `--from`.")
        inherited = {key: value for key, value in os.environ.items() if key not in SET_BY_HOOKS}
        lines: list[str] = []
        with subprocess.Popen(
            [program, f"--git-dir={self._scratch / 'git'}", *_OPTIONS, *arguments],
            env=_GIVES_UP | inherited | _ENVIRONMENT,
            cwd=self._scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as git:
            try:
                for line in git.stdout or ():
                    lines.append(line.strip())
                    if found := _PROGRESS.match(line):
                        self._report.progress(found["activity"].lower(), int(found["percent"]), 100)
            except BaseException:
                git.kill()
                raise
        if git.returncode:
            cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), "it was killed")
            is_unknown = any(sign in cause for sign in ("find remote ref", "not our ref"))
            advice = "Name a branch, a tag or a whole hash." if is_unknown else "Check the address and the network."
            raise FetchFailed(f"git failed on {self._shown} ({cause}). {advice}")
        return lines


def _is_same(one: str, other: str) -> bool:
    try:
        return Version(one.replace("_", ".")) == Version(other)
    except InvalidVersion:
        return False

"""The project that a call is about: the folder of `--root`, or else the client's roots, or else the working folder."""

import os
from asyncio import wrap_future

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListRootsResult

from ...navigator import BadTarget, Listener, Navigator, Target, as_unicode, parse_target
from ..uris import folders_of
from .text import Text


class Project(Listener):
    """`activity` says what a long call is waiting for."""

    def __init__(self, given_root: str | None) -> None:
        self.is_given = given_root is not None
        self._default = os.path.abspath(given_root or ".")
        self.navigator = Navigator([self._default], quotes=True)
        self.navigator.listener = self
        self.activity = ""

    @property
    def root(self) -> str:
        """Paths are relative to it."""
        return self.navigator.folders[0]

    @property
    def text(self) -> Text:
        return Text(self.root)

    def progress(self, activity: str, done: int, total: int) -> None:
        self.activity = f"{activity} {100 * done // total}%" if done < total else ""

    async def enter(self, of_client: ListRootsResult) -> None:
        """It looks at the disk too. A watcher would report too late: an agent asks right after it has written."""
        folders = [each for each in folders_of(str(root.uri) for root in of_client.roots) if os.path.isdir(each)]
        if (folders := folders or [self._default]) != self.navigator.folders:
            self.navigator.configure(folders)
        self.navigator.disk_changed()
        if errors := await wrap_future(self.navigator.settings_errors()):
            raise ToolError(as_unicode("\n".join(errors)))

    def target(self, text: str) -> Target:
        try:
            return parse_target(text, self.root)
        except BadTarget as error:
            raise ToolError(str(error)) from None

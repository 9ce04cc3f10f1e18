"""The editor's settings: those that it sends, and over them those that it gives when it is asked."""

import asyncio
import logging
from typing import cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from ...navigator import Navigator, parse_settings

log = logging.getLogger(__name__)

_SECTION = "bindnav"
_PATIENCE = 2.0  # seconds that questions wait for the editor's answer
# VS Code answers with the extension's own section, whose keys are spelled its way, and not all ours.
_OUR_SPELLINGS = {"extraRoots": "extra-roots", "pythonPaths": "python-paths", "pythonEnvironment": "python-environment"}
_OF_THE_EXTENSION = ("path", "trace")


class Configuration:
    def __init__(self, server: LanguageServer, navigator: Navigator) -> None:
        self._server, self._navigator = server, navigator
        self._sent: dict[str, object] = {}
        self._asked: dict[str, object] = {}
        self._errors: list[str] = []
        self._asking: asyncio.Task[None] | None = None

    def start(self, initialization_options: object) -> None:
        self._sent = self._table(initialization_options)
        self._apply()

    def initialized(self) -> None:
        """Some editors report a change only to a server that has registered for it."""
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.did_change_configuration and workspace.did_change_configuration.dynamic_registration:
            # VS Code fails on a registration that has no options.
            registration = types.Registration(_SECTION, types.WORKSPACE_DID_CHANGE_CONFIGURATION, {})
            self._server.client_register_capability(types.RegistrationParams([registration]))
        self._ask()

    def changed(self, params: types.DidChangeConfigurationParams) -> None:
        match params.settings:
            case {"bindnav": values}:
                self._stop_asking()
                self._sent, self._asked = self._table(cast(object, values)), {}
                self._apply()
            case _:
                self._ask()

    def _ask(self) -> None:
        workspace = self._server.client_capabilities.workspace
        if not (workspace and workspace.configuration):
            return
        self._stop_asking()
        release = self._navigator.hold_questions()
        asyncio.get_running_loop().call_later(_PATIENCE, release)
        self._asking = asyncio.ensure_future(self._take_answer())
        self._asking.add_done_callback(lambda _: release())

    def _stop_asking(self) -> None:
        if self._asking:
            self._asking.cancel()

    async def _take_answer(self) -> None:
        params = types.ConfigurationParams([types.ConfigurationItem(section=_SECTION)])
        try:
            answer = await asyncio.shield(self._server.workspace_configuration_async(params))
        except JsonRpcException as error:
            log.warning("the editor did not give its settings: %s", error)
            return
        values = self._table(answer[0] if answer else None)
        # An empty text is a setting that is not set, and leaves in force the interpreter that the extension has sent.
        ours = (key for key in values if key not in _OF_THE_EXTENSION and values[key] != "")
        self._asked = {_OUR_SPELLINGS.get(key, key): values[key] for key in ours}
        self._apply()

    def _apply(self) -> None:
        settings, errors = parse_settings(self._sent | self._asked, "the editor's settings")
        for error in errors:
            if error not in self._errors:
                log.error("%s", error)
        self._errors = errors
        self._navigator.configure(settings=settings)

    def _table(self, values: object) -> dict[str, object]:
        if isinstance(values, dict):
            return cast(dict[str, object], values)
        if values:
            log.error("the editor's settings: this is not a table of keys and values")
        return {}

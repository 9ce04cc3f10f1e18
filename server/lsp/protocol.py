"""pygls, with the replies that the specification asks for and pygls leaves out."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import JsonRPCNotification, RPCMessage


class Protocol(LanguageServerProtocol):
    @property
    def was_shut_down(self) -> bool:
        return self._shutdown

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self.refuse(data["id"], JsonRpcInvalidParams(f"the parameters of {data['method']} are malformed"))
            return JsonRPCNotification("$/malformed", self.VERSION, None)

    def handle_message(self, message: RPCMessage) -> None:
        method, request = getattr(message, "method", None), getattr(message, "id", None)
        if method and request is not None and self._shutdown:
            self.refuse(request, JsonRpcInvalidRequest("the server has been shut down"))
        elif method not in (None, types.INITIALIZE, types.EXIT) and self._workspace is None:
            if request is not None:
                self.refuse(request, JsonRpcServerNotInitialized())
        else:
            super().handle_message(message)
            # pygls would keep the future of every notification for good.
            for finished in [key for key, future in self._request_futures.items() if future.done()]:
                del self._request_futures[finished]

    def refuse(self, request: int | str | None, error: JsonRpcException) -> None:
        self._send_data(
            {"jsonrpc": self.VERSION, "id": request, "error": {"code": error.code, "message": error.message}}
        )

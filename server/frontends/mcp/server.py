"""The SDK's server, with what every call needs: its project, progress, and a check of its arguments' names."""

import asyncio
from itertools import count
from typing import Annotated, Any, cast

from mcp.server.mcpserver import Context, ListRoots, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ListRootsResult, Tool

from ... import VERSION
from .project import Project

_BETWEEN_REPORTS = 1  # seconds


class Server(MCPServer):
    def __init__(self, project: Project, instructions: str) -> None:
        super().__init__("bindnav", instructions=instructions, version=VERSION, log_level="WARNING")
        self.project = project

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK would drop an unknown argument, and so answer another question than was asked."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                raise ToolError(f"`{name}` has no argument `{unknown[0]}`; it takes {', '.join(known)}")
        reporting = context and asyncio.create_task(self._report_progress(context))
        try:
            return await super().call_tool(name, arguments, context)
        finally:
            if reporting:
                reporting.cancel()

    async def _report_progress(self, context: Context[Any, Any]) -> None:
        """The number must rise over the whole call, which has several jobs, so it counts the reports."""
        for number in count(1):
            await asyncio.sleep(_BETWEEN_REPORTS)
            await context.report_progress(number, message=self.project.activity or "searching")


async def _roots_of_client(context: Context) -> ListRoots | ListRootsResult:
    has_roots = context.client_capabilities is not None and context.client_capabilities.roots is not None
    is_wanted = not cast(Server, context.mcp_server).project.is_given
    return ListRoots() if has_roots and is_wanted else ListRootsResult(roots=[])


async def _entered(context: Context, roots: Annotated[ListRootsResult, Resolve(_roots_of_client)]) -> Project:
    project = cast(Server, context.mcp_server).project
    await project.enter(roots)
    return project


CurrentProject = Annotated[Project, Resolve(_entered)]  # as a tool's parameter, which the SDK fills in

"""The server's life."""

import gc
import inspect
from contextlib import closing

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from ... import VERSION
from ...navigator import Navigator, as_unicode
from .text import MOST_CHARACTERS
from .tools import Tools

_INSTRUCTIONS = f"""\
Use these tools in place of grep to cross between Python and the C, C++, Cython, Rust or GPU code behind it, in either \
direction. They know nothing of plain Python. They only read, need no build, and see the disk as it is at each call. \
Places are `file:line:column`, counted from 1, with the file relative to {{root}}; each can be given as a `target`. \
What follows `|` is that line of the source. In a tree, `…` means that there is more below that line, and \
`(shown elsewhere)` that another line of its name has its children. \
An answer is cut at {MOST_CHARACTERS:,} characters."""
_ONLY_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)


def serve(root: str) -> None:
    """Until the input ends. Nothing is read before the first call, since an agent starts its servers in any case."""
    gc.set_threshold(100_000)
    server = MCPServer(
        "bindnav", instructions=_INSTRUCTIONS.format(root=as_unicode(root)), version=VERSION, log_level="WARNING"
    )
    with closing(Navigator([root], quotes=True)) as navigator:
        for tool in Tools(navigator, root).all():
            server.add_tool(tool, description=inspect.getdoc(tool), annotations=_ONLY_READS, structured_output=False)
        server.run()

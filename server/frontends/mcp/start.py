"""The server's life."""

import inspect
from contextlib import closing

from mcp.types import ToolAnnotations

from ...navigator import as_unicode
from .project import Project
from .server import Server
from .text import MOST_CHARACTERS
from .tools import TOOLS

_INSTRUCTIONS = f"""\
Use bindnav before grep whenever a question crosses between Python and C, C++, Cython, Rust or a GPU kernel. Names \
change at that border, and macros hide them, so grep takes many calls there and these tools take one.
- What runs for this Python name? `implementation`, with `source` to read it in the same call.
- Which GPU kernel does this function or layer launch? `trace`.
- Which Python reaches this native function, or this kernel, frame or error from a log? `callers`.
- Only a word is known, such as "rope"? `symbols`.
- After changing a binding or native code: `check`, then `affected` for the tests to run.
Use grep for plain Python and plain text, of which these tools know nothing. They only read, need no build, and see \
the disk as it is at each call.
Places are `file:line:column`, counted from 1, with the file relative to {{root}}; each can be given as a `target`. \
What follows `|` is that line of the source. In a tree, `…` means that there is more below that line, and \
`(shown elsewhere)` that another line of its name has its children. \
An answer is cut at {MOST_CHARACTERS:,} characters."""
_ONLY_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)


def serve(given_root: str | None) -> None:
    """Until the input ends. Nothing is read before the first call, since an agent starts its servers in any case."""
    project = Project(given_root)
    root = as_unicode(project.root)
    server = Server(project, _INSTRUCTIONS.format(root=root if given_root else f"your first root, or else {root}"))
    for tool in TOOLS:
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=_ONLY_READS, structured_output=False)
    with closing(project.navigator):
        server.run()

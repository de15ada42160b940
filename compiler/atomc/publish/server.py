"""The MCP server, on the official SDK."""

import contextlib
import functools
import inspect
import json
import threading
from collections.abc import Callable, Iterator
from importlib import metadata
from typing import Any
from urllib.parse import quote

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ResourceNotFoundError, ToolError
from mcp.types import Resource, ToolAnnotations

from atomc.publish.tools import Tools
from atomc.support.diagnostics import AtomcError

_INSTRUCTIONS = (
    "This server holds a team's rules, facts and methods as small, linked atoms. "
    "Before a task, call `context` with a sentence about it, and follow what comes back."
)
_MARKDOWN = "text/markdown"


class CorpusServer(MCPServer[None]):
    def __init__(self, tools: Tools) -> None:
        super().__init__("atomc", instructions=_INSTRUCTIONS, version=metadata.version("atomc"), log_level="WARNING")
        self._tools = tools
        threading.Thread(target=tools.start_indexing, daemon=True).start()
        hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
        for name in ("context", "search", "read", "edges", "prime_query"):
            tool = getattr(tools, f"tool_{name}")
            self.tool(name, description=inspect.getdoc(tool), annotations=hints, structured_output=False)(
                _as_text_tool(tool)
            )

        @self.resource("atom://{scope}/{name}/{level}", name="atom", mime_type=_MARKDOWN)
        def atom(scope: str, name: str, level: str) -> str:
            """The atom @scope/name at the level summary, core or full."""
            with _reported_as(ResourceError):
                return tools.retriever.show(f"@{scope}/{name}", level)

    async def list_resources(self) -> list[Resource]:
        """List the atoms anew on each call, so that the list follows recompiles."""
        with _reported_as(ResourceError):
            return [
                Resource(uri=f"atom://{quote(atom_id[1:])}/full", name=atom_id, description=claim, mime_type=_MARKDOWN)
                for atom_id, claim in self._tools.claims().items()
            ]


def _as_text_tool(tool: Callable[..., Any]) -> Callable[..., str]:
    @functools.wraps(tool)
    def run(**arguments: Any) -> str:
        with _reported_as(ToolError):
            result = tool(**arguments)
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)

    return run


@contextlib.contextmanager
def _reported_as(kind: type[Exception]) -> Iterator[None]:
    """Raise atomc's errors as one of the SDK's, which hides the message of any other exception."""
    try:
        yield
    except AtomcError as error:
        first = error.diagnostics[0]
        kind = ResourceNotFoundError if kind is ResourceError and first.code == "unknown-id" else kind
        raise kind(
            (first.file and f"{first.file}: ") + first.message + (f"; {first.hint}" if first.hint else "")
        ) from None
    except ValueError as error:
        raise kind(str(error)) from None

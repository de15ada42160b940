"""`atomc serve`."""

from pathlib import Path

import click

from atomc.cli import options
from atomc.support.extras import require
from atomc.support.folders import compiled_folder


@click.command("serve")
@options.compiled
def command(folder: Path | None) -> None:
    """Serve the compiled atoms to an agent, over MCP on stdio."""
    require("mcp", extra="mcp", purpose="the MCP server")
    from atomc.publish.server import Server
    from atomc.publish.tools import Tools

    with Tools(compiled_folder(folder)) as tools:
        Server(tools).run()

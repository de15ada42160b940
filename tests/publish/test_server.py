"""`atomc serve`, through the SDK's own client over stdio."""

import json
import os
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters


@pytest.fixture
def talk(project):
    project.add("oil", 'claim: "Oil the hinges."\n  requires: @t/can\n  related: @t/gone')
    project.add("can", 'meaning: "A can with a spout."', "term")
    project.run("compile")

    def run(conversation):
        async def connected():
            environment = os.environ | {"PRIME_DIR": str(project.out)}
            server = StdioServerParameters(
                command=sys.executable, args=["-m", "atomc", "serve"], env=environment, cwd="/"
            )
            async with Client(server) as client:

                async def call(tool, fails=False, **arguments):
                    result = await client.call_tool(tool, arguments)
                    assert bool(result.is_error) == fails, result
                    return result.content[0].text

                await conversation(client, call)

        anyio.run(connected)

    return run


def test_the_tools_and_resources_follow_a_recompile(project, talk, snapshot):
    async def conversation(client, call):
        tools = [it.model_dump(exclude_none=True) for it in (await client.list_tools()).tools]
        snapshot("mcp-tools.json", json.dumps(tools, indent=1) + "\n")
        assert (
            await call("context", task="hinge", budget=200) == project.run("context", "hinge", "--budget", 200).stdout
        )
        assert await call("context", task="sourdough") == "No atom is about this task."
        assert await call("read", id="@t/oil") == project.chunk("oil", "core")
        snapshot(
            "mcp-lists.txt",
            "\n\n".join([await call("search", query="spout"), *[await call("edges", id=it) for it in ("oil", "can")]]),
        )
        project.add("wax", 'claim: "Wax the latch."')
        project.run("compile")
        assert (await call("search", query="latch")).startswith("@t/wax ")
        listed = (await client.list_resources()).resources
        assert sorted(it.name for it in listed) == ["@t/can", "@t/oil", "@t/wax"]
        assert (await client.read_resource(listed[-1].uri)).contents[0].text == project.chunk(
            listed[-1].name[3:], "full"
        )

    talk(conversation)


def test_prime_query_takes_its_arguments(project, talk):
    async def conversation(_client, call):
        async def results(**arguments):
            return json.loads(await call("prime_query", **arguments))["results"]

        [found] = await results(scope="atoms", query="spout", level="summary")
        assert Path(found.pop("path")).read_text() == project.chunk("can", "summary")
        tokens = project.meta("can")["tokens"]["summary"]
        assert found == {
            "id": "@t/can",
            "kind": "term",
            "description": "A can with a spout.",
            "tokens": tokens,
            "level": "summary",
        }
        assert [it["description"] for it in await results(scope="related", id="@t/oil")] == [
            "[requires] A can with a spout."
        ]
        assert [
            it["id"] for it in await results(scope="show", id="@t/oil") + await results(scope="atoms", kind="term")
        ] == ["@t/oil", "@t/can"]
        assert len(await results(scope="atoms", limit=1)) == 1
        assert "need an `id`" in await call("prime_query", fails=True, scope="show")

    talk(conversation)


def test_nothing_outside_the_corpus_is_served(project, talk):
    secret = project.write("private/chunks/core.md", "Private.")
    (project.out / "@t/can/chunks/core.md").unlink()
    (project.out / "@t/can/chunks/core.md").symlink_to(secret)

    async def conversation(client, call):
        assert "outside the folder" in await call("read", fails=True, id="can")
        for name in ("../private", "@t/../../private", str(secret.parent.parent)):
            assert "no atom has the id" in await call("read", fails=True, id=name)
        with pytest.raises(MCPError):
            await client.read_resource("atom://t/oil/..%2F..%2Fatom.yaml")
        with pytest.raises(MCPError, match="no atom has the id") as unknown:
            await client.read_resource("atom://t/gone/full")
        assert unknown.value.code == -32602

    talk(conversation)

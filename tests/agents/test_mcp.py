import json
import os
import sys

from mcp import Client, StdioServerParameters

from curator_tui import paths

RULE = "Invoices go out as PDF only"


async def test_an_agent_reads_and_proposes_but_cannot_approve(ws):
    api = ws.api
    known = api.remember(RULE, category="rule", accept=True).id
    memory_file = ws.read("MEMORY.md")
    arguments = ["-m", "curator_tui", "-w", str(ws.root), "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:

        async def text(tool, fails=False, **given):
            result = await client.call_tool(tool, given)
            assert result.is_error == fails, result.content
            return result.content[0].text

        async def value(tool, **given):
            return json.loads(await text(tool, **given))

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert reading == {"recall", "get", "list", "briefing"}
        assert tools.keys() - reading == {"remember", "save_summary", "request_update", "request_forget"}

        (hit,) = await value("recall", query="invoice format")
        assert (hit["id"], hit["origin"], hit["path"]) == (known, "memory", "MEMORY.md")
        assert await value("recall", query="zeppelin") == []
        assert (await value("get", id=known))["text"] == RULE
        assert [memory["id"] for memory in await value("list", category="rule")] == [known]
        briefing = await text("briefing")
        assert briefing.startswith("<curator-memory>")
        assert RULE in briefing

        proposed = await value("remember", text="The staging server is called heron", accept=True)
        assert proposed["status"] == "pending"
        asked = [
            await value("request_update", id=known, text="Invoices go out as PDF or XML"),
            await value("request_forget", id=known),
        ]
        assert {card.id for card in api.inbox()[:2]} == {request["id"] for request in asked}
        await value("save_summary", summary="Moved billing to the new queue.", tools=["make"])
        assert "new queue" in ws.read(paths.AFTER_ACTION)

        assert "ffff" in await text("get", fails=True, id="ffff")
        assert "category" in await text("remember", fails=True, text="x", category="gossip")
        await text("remember", fails=True, text="The router password is " + "Tr0ub4dor&3xx")

        ws.stop()
        assert len(await value("list")) == 1
    assert ws.read("MEMORY.md") == memory_file

    api.curate()
    api.accept([asked[0]["id"]])
    assert "PDF or XML" in ws.read("MEMORY.md")

"""Runs an agent of the OpenAI Agents SDK as many times as each line of stdin says, with one MCP server held open."""

import asyncio
import sys

from agents import Agent, Runner, set_default_openai_api, set_tracing_disabled
from agents.mcp import MCPServerStdio


async def main(server_program, answer):
    set_tracing_disabled(True)
    set_default_openai_api("chat_completions")
    async with MCPServerStdio({"command": server_program}, cache_tools_list=True, client_session_timeout_seconds=60) as kit:
        agent = Agent(name="desk", instructions="Be brief.", model="fake-model", mcp_servers=[kit])
        while line := await asyncio.to_thread(sys.stdin.readline):
            for _ in range(int(line)):
                result = await Runner.run(agent, "Where is my order?")
                if result.final_output != answer:
                    sys.exit(f"the answer was {result.final_output!r}")
            print("done", flush=True)


asyncio.run(main(*sys.argv[1:]))

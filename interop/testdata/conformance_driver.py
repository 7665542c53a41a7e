"""Plays a driver of fruxon, and the person with the browser, for one scenario of the MCP conformance suite.

It speaks no MCP and no OAuth. It adds the tool, calls each function, and logs in whenever fruxon asks for that.
"""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import urllib.parse

FRUXON, ADDRESS = sys.argv[1:]
GIVEN = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
# The id by which the suite knows a client with a metadata document. Nothing fetches it.
METADATA = "https://conformance-test.local/client-metadata.json"
SAMPLES = {"string": "text", "number": 2, "integer": 2, "boolean": True}
logins_left = 2


def fruxon(*args):
    done = subprocess.run([FRUXON, *args], capture_output=True, text=True)
    print(args, done.returncode, done.stdout, done.stderr, file=sys.stderr)
    error = json.loads(done.stderr.splitlines()[-1])["error"] if done.returncode else {}
    return done.stdout, error


def browse(address):
    """Returns the address to which the page sends a browser."""
    page = urllib.parse.urlsplit(address)
    connection = http.client.HTTPConnection(page.netloc)
    connection.request("GET", f"{page.path}?{page.query}")
    return connection.getresponse().getheader("Location")


def log_in():
    options = ["--client-id", GIVEN["client_id"]] if "client_id" in GIVEN else ["--client-metadata", METADATA]
    if "client-credentials" in os.environ["MCP_CONFORMANCE_SCENARIO"]:
        options.append("--client-credentials")
    _, error = fruxon("tools", "login", "suite", *options)
    if error.get("exit_code") == 16:
        _, error = fruxon("tools", "login", "suite", "--redirect", browse(error["details"]["url"]))
    if error and error["reason"] != "needs_login":
        sys.exit(1)


def must(*args):
    global logins_left
    output, error = fruxon(*args)
    if error.get("reason") == "needs_login" and logins_left > 0:
        logins_left -= 1
        log_in()
        return must(*args)
    if error:
        sys.exit(1)
    return output


def call_as_an_agent(calls):
    """tools run would refuse the suite's own calls, as one breaks its function's schema."""
    script = [{"toolCalls": [call]} for call in calls] + [{"text": "Done."}]
    must("init", ".")
    with open("caller.json", "w") as file:
        json.dump({"definition": {"mcpServers": ["suite"], "provider": {"providerId": "scripted", "script": script}}}, file)
    must("agents", "draft", "run", "assistant", "--file", "caller.json")


with tempfile.TemporaryDirectory(dir=os.environ["HOME"]) as folder:
    os.chdir(folder)
    os.environ.update(FRUXON_HOME=os.path.join(folder, "home"), SUITE_CLIENT_SECRET=GIVEN.get("client_secret", ""))
    must("tools", "add", "suite", "--from", ADDRESS, "--accept-defaults")
    functions = json.loads(must("tools", "list", "suite"))
    if "toolCalls" in GIVEN:
        call_as_an_agent(GIVEN["toolCalls"])
        functions = []
    for function in functions:
        schema = function["inputSchema"]
        values = {name: SAMPLES.get(schema["properties"][name].get("type"), "text") for name in schema.get("required", [])}
        must("tools", "run", "suite", "--tool", function["name"], "--yes", *(f"-p={k}:={json.dumps(v)}" for k, v in values.items()))

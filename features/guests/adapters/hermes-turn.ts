/**
 * One turn of Hermes, through its library. It reads `job.json` and `history.json`, and writes `history.json` and
 * `result.json`. Its command line and its ACP server both offer the model a terminal unless told otherwise.
 */
export const HERMES_TURN = `
import json, os, sys
from pathlib import Path

job = json.loads(Path("job.json").read_bytes())
history = Path("history.json")


# No setting stops Hermes from fetching catalogues of models.
def only_to_bridle(event, args):
    if event == "socket.connect":
        address = args[1]
    elif event == "socket.getaddrinfo":
        address = (os.fsdecode(args[0] or ""), args[1])
    else:
        return
    if list(address) not in job["addresses"]:
        raise PermissionError("A guest may reach only the bridge and the proxy")


def end(**result):
    Path("result.json").write_text(json.dumps(result))
    # Its MCP client's thread would hold up an orderly exit.
    os._exit(0)


sys.addaudithook(only_to_bridle)

from agent.prompt_builder import load_soul_md
from run_agent import AIAgent
from tools import mcp_tool

if (load_soul_md() or "").startswith("[BLOCKED"):
    end(code="unusable", text="Hermes refuses the persona: " + load_soul_md())

# Three refusals in a row would count as an outage of the bridge, which has breakers of its own.
mcp_tool._CIRCUIT_BREAKER_THRESHOLD = sys.maxsize
if job["hasTools"] and not mcp_tool.discover_mcp_tools():
    end(code="crashed", text="Hermes found no tools at the bridge. It needs the extra: hermes-agent[mcp]")

agent = AIAgent(
    provider="custom",
    api_mode="chat_completions",
    base_url=job["url"],
    api_key=os.environ["BRIDLE_MODEL_TOKEN"],
    model=job["model"],
    max_tokens=job["maxTokens"],
    max_iterations=job["maxIterations"],
    enabled_toolsets=["mcp-bridge"],
    tool_delay=0,
    quiet_mode=True,
    skip_memory=True,
    skip_context_files=True,
    load_soul_identity=True,
)
previous = json.loads(history.read_bytes()) if history.exists() else []
turn = agent.run_conversation(job["prompt"], system_message=job["system"], conversation_history=previous)
if turn.get("failed") or turn.get("error"):
    end(code="crashed", text="Hermes failed: %s" % (turn.get("error") or turn.get("final_response")))
history.write_text(json.dumps(turn["messages"], default=str))
end(text=turn.get("final_response") or "")
`;

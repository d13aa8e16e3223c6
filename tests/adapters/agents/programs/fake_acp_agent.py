"""An ACP agent that does what the prompt's last block names, in ways that real ones rarely do."""

import json
import sys
import time

MODE = sys.argv[1] if sys.argv[1:] else ""


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(**fields):
    send(method="session/update", params={"sessionId": "s1", "update": fields})


def say(text):
    update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": text})


def ask(*kinds):
    call = {"toolCallId": "c1", "title": "Deploy", "rawInput": {"to": "harbour"}}
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds]
    params = {"sessionId": "s1", "toolCall": call, "options": options}
    send(id="ask", method="session/request_permission", params=params)


def answer_prompt(blocks):
    match blocks[-1]["text"]:
        case "ask" | "ask always" as request:
            ask(
                "allow_always", "reject_always", *["allow_once", "reject_once"] * (request == "ask")
            )
            outcome = json.loads(input())["result"]["outcome"]
            say(outcome.get("optionId", outcome["outcome"]))
        case "give up":
            ask("allow_once")
            time.sleep(0.3)
        case "die":
            ask("allow_once")
            time.sleep(0.3)
            sys.exit("Out of memory.")
        case "hang":
            say("Working.")
            time.sleep(100)
        case "run out":
            return "max_tokens"
        case _:
            update(sessionUpdate="from_the_future")
            say(json.dumps([block["text"] for block in blocks]))
    return "end_turn"


print("A banner, which is no JSON.")
for line in sys.stdin:
    message = json.loads(line)
    match message.get("method"):
        case "initialize":
            able = {"loadSession": MODE != "forgetful"}
            result = {"protocolVersion": 9 if MODE == "newer" else 1, "agentCapabilities": able}
            send(id=message["id"], result=result)
        case "session/new" if MODE == "logged-out":
            send(id=message["id"], error={"code": -32000, "message": "Authentication required"})
        case "session/new":
            send(id=message["id"], result={} if MODE == "malformed" else {"sessionId": "s1"})
        case "session/load":
            say("Old.")
            send(id=message["id"], result={})
            say("Old, and late.")
        case "session/prompt":
            reason = answer_prompt(message["params"]["prompt"])
            send(id=message["id"], result={"stopReason": reason})

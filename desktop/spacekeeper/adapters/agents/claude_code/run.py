"""Claude Code, headless, in its stream-json protocol."""

import json

from spacekeeper.adapters.agents.assignment import (
    Assignment,
    Ending,
    Reporter,
    Request,
    ToolCall,
)
from spacekeeper.adapters.agents.executables import require_program
from spacekeeper.adapters.agents.programs.dialogue import Dialogue, converse
from spacekeeper.adapters.agents.programs.surroundings import (
    MCP_SERVER,
    agent_environment,
    server_environment,
)
from spacekeeper.adapters.agents.programs.wording import (
    count,
    details_of,
    logged_out,
    model_failure,
    retrying,
    tagged,
    title_of,
)
from spacekeeper.adapters.transcripts.records import (
    Record,
    as_record,
    as_records,
    as_string,
    texts_in,
)
from spacekeeper.adapters.transcripts.replies import REFUSAL
from spacekeeper.adapters.transcripts.shell import shell_line
from spacekeeper.base.system.process import Process
from spacekeeper.base.text.codec import encode

TITLE = "Claude Code"

_LOG_IN = "run `claude auth login`"
_OPTIONS = (
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--permission-mode=manual",
    "--permission-prompt-tool=stdio",
    # Or else a resumed conversation keeps its first job's context.
    "--system-prompt-snapshot=off",
    # Approving cannot answer a question. Without the tool, it asks in its reply.
    "--disallowedTools=AskUserQuestion",
)
_SUBJECTS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "skill")
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_TOKENS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)


def run(assignment: Assignment, reporter: Reporter) -> Ending:
    command = [require_program("claude-code"), *_OPTIONS, *_job_options(assignment)]
    environment = agent_environment(assignment) | {"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1"}

    def attempt(turn: _Turn, *options: str) -> Ending:
        process = Process([*command, *options], assignment.folder, environment)
        return converse(TITLE, process, reporter, turn.lead)

    if assignment.session:
        resumed = _Turn(assignment.prompt)
        ending = attempt(resumed, f"--resume={assignment.session}")
        if resumed.has_begun or ending.state != "failed":
            return ending
    return attempt(_Turn(tagged(assignment.recap), assignment.prompt))


def _job_options(assignment: Assignment) -> list[str]:
    context = assignment.scratch / "context.md"
    context.write_bytes(encode(assignment.context))
    options = [f"--append-system-prompt-file={context}"]
    if assignment.rendered != assignment.folder:
        options.append(f"--add-dir={assignment.rendered}")
    if assignment.mcp_command:
        server = {
            "command": assignment.mcp_command[0],
            "args": assignment.mcp_command[1:],
            "env": server_environment(assignment),
            "alwaysLoad": True,
        }
        servers = assignment.scratch / "mcp.json"
        servers.write_text(json.dumps({"mcpServers": {MCP_SERVER: server}}), encoding="utf-8")
        options += [f"--mcp-config={servers}", f"--allowedTools=mcp__{MCP_SERVER}"]
    return options


class _Turn:
    _dialogue: Dialogue

    def __init__(self, *texts: str) -> None:
        self.has_begun = False
        self._blocks = [{"type": "text", "text": text} for text in texts if text]
        self._calls: dict[str, ToolCall] = {}
        self._streaming = ""  # The id of the message whose text comes in pieces.
        self._is_logged_out = False
        self._is_busy = False
        self._tokens = 0

    def lead(self, dialogue: Dialogue) -> Ending:
        self._dialogue = dialogue
        dialogue.send({"type": "user", "message": {"role": "user", "content": self._blocks}})
        ending = None
        # Subagents may work on after a result, and another turn then follows.
        while not ending or (self._is_busy and ending.state == "done"):
            match event := dialogue.receive():
                case {"type": "result"}:
                    ending = self._ending(event)
                case {"type": "system"}:
                    self._note(event)
                case {"type": "control_request"}:
                    self._consider(event.get("request_id"), as_record(event.get("request")))
                case {"type": "control_cancel_request"}:
                    dialogue.withdraw(event.get("request_id"))
                case {"type": "stream_event"} if not event.get("parent_tool_use_id"):
                    self._stream(as_record(event.get("event")))
                case {"type": "assistant" | "user"}:
                    self._show(event)
        return ending

    def _note(self, event: Record) -> None:
        if event.get("subtype") == "session_state_changed":
            self._is_busy = event.get("state") != "idle"
        elif event.get("subtype") == "init":
            self.has_begun = True
            self._dialogue.reporter.resumes_as(as_string(event.get("session_id")))
            self._dialogue.interrupt = lambda: self._dialogue.send(
                {
                    "type": "control_request",
                    "request_id": "stop",
                    "request": {"subtype": "interrupt"},
                }
            )
        elif event.get("error") == "authentication_failed" and count(event.get("attempt")) > 2:
            raise self._dialogue.failure(logged_out(TITLE, _LOG_IN))  # It would retry for minutes.
        elif event.get("subtype") == "api_retry":
            self._dialogue.call(retrying(as_string(event.get("error"))))

    def _stream(self, event: Record) -> None:
        if event.get("type") == "message_start":
            self._streaming = as_string(as_record(event.get("message")).get("id"))
        elif event.get("type") == "content_block_delta":
            self._dialogue.say(
                self._streaming, as_string(as_record(event.get("delta")).get("text"))
            )

    def _show(self, event: Record) -> None:
        message = as_record(event.get("message"))
        self._is_logged_out |= event.get("error") == "authentication_failed"
        is_reply = event["type"] == "assistant" and not event.get("parent_tool_use_id")
        if is_reply and not event.get("error") and message.get("id") != self._streaming:
            text = "\n\n".join(texts_in(message.get("content")))
            self._dialogue.say(as_string(message.get("id")), text)
        for block in as_records(message.get("content")):
            if block.get("type") == "tool_use":
                self._start_call(block)
            elif call := self._calls.pop(as_string(block.get("tool_use_id")), None):
                call = call._replace(output="\n".join(texts_in(block.get("content"))), state="done")
                failed = call._replace(state="failed", files=())
                self._dialogue.call(failed if block.get("is_error") else call)

    def _start_call(self, block: Record) -> None:
        name, given = as_string(block.get("name")), as_record(block.get("input"))
        title = title_of(name, _subject(given))
        call = ToolCall(as_string(block.get("id")), title, command=shell_line(name, given))
        self._calls[call.id] = call._replace(files=(_subject(given),) * (name in _WRITING_TOOLS))
        self._dialogue.call(call)

    def _consider(self, request_id: object, request: Record) -> None:
        def reply(**fields: object) -> Record:
            return {"type": "control_response", "response": {"request_id": request_id, **fields}}

        if request.get("subtype") != "can_use_tool":
            self._dialogue.send(reply(subtype="error", error="Spacekeeper cannot answer this."))
            return
        name, given = as_string(request.get("tool_name")), as_record(request.get("input"))
        # The model words a command's description anew each time, and it does nothing.
        idle = ("description", "timeout") if name in ("Bash", "PowerShell") else ()
        fields = {key: given[key] for key in sorted(given, key=_order) if key not in idle}
        allow = {"behavior": "allow", "updatedInput": given}
        deny = {"behavior": "deny", "message": REFUSAL}
        self._dialogue.hold(
            request_id,
            Request(
                title_of(name, _subject(given)),
                f"{name}\n{details_of(fields)}",
                shell_line(name, given),
            ),
            lambda is_approved: reply(subtype="success", response=allow if is_approved else deny),
        )

    def _ending(self, result: Record) -> Ending:
        usage = as_record(result.get("usage"))
        self._tokens += sum(count(usage.get(name)) for name in _TOKENS)
        if not result.get("is_error") and result.get("subtype") == "success":
            return Ending("done", tokens=self._tokens)
        said = "\n".join(texts_in(result.get("result") or result.get("errors")))
        error = model_failure(TITLE, said or as_string(result.get("subtype")))
        if self._is_logged_out:
            error = logged_out(TITLE, _LOG_IN, said)
        return Ending("failed", error, self._tokens)


def _subject(given: Record) -> str:
    names = (*_SUBJECTS, "description")
    return next(filter(None, (as_string(given.get(name)) for name in names)), "")


def _order(name: str) -> tuple[bool, str]:
    return name not in _SUBJECTS, name

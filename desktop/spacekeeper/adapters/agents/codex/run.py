"""Codex, through its app server: `codex exec` can neither ask nor stream."""

from contextlib import suppress
from itertools import count as counter

from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.codex import items
from spacekeeper.adapters.agents.executables import require_program
from spacekeeper.adapters.agents.programs.dialogue import CutShortError, Dialogue, converse
from spacekeeper.adapters.agents.programs.surroundings import (
    MCP_SERVER,
    agent_environment,
    server_environment,
)
from spacekeeper.adapters.agents.programs.wording import (
    count,
    logged_out,
    model_failure,
    retrying,
    tagged,
)
from spacekeeper.adapters.transcripts.records import Record, as_record, as_string, texts_in
from spacekeeper.base.program import VERSION
from spacekeeper.base.system.process import Process

TITLE = "Codex"

_LOG_IN = "run `codex login`"
_NEWER = "This replaces every earlier block from Spacekeeper."
_NO_SUCH_METHOD = -32601


class _RefusedError(CutShortError):
    """It answered one of our requests with an error."""


def run(assignment: Assignment, reporter: Reporter) -> Ending:
    command = [require_program("codex"), "app-server"]
    process = Process(command, assignment.folder, agent_environment(assignment))
    return converse(TITLE, process, reporter, lambda dialogue: _Turn(assignment, dialogue).lead())


def _thread_options(assignment: Assignment, own: Record) -> Record:
    """Ours, on top of the person's `own` configuration."""
    roots = texts_in(as_record(own.get("sandbox_workspace_write")).get("writable_roots"))
    config: Record = {"sandbox_workspace_write.writable_roots": [*roots, str(assignment.rendered)]}
    if "omit_skill_descriptions" not in as_record(own.get("features")):
        config["features.omit_skill_descriptions"] = False
    if assignment.secrets:
        config["features.shell_snapshot"] = False  # It would write the environment to a file.
    if assignment.mcp_command:
        config[f"mcp_servers.{MCP_SERVER}"] = {
            "command": assignment.mcp_command[0],
            "args": assignment.mcp_command[1:],
            "env": server_environment(assignment),
            "enabled": True,
            "required": True,
            "startup_timeout_sec": 60,
            "default_tools_approval_mode": "approve",
        }
    has_chosen = own.get("sandbox_mode") or own.get("default_permissions")
    instructions = texts_in([own.get("developer_instructions"), assignment.context])
    return {
        "config": config,
        "sandbox": None if has_chosen else "workspace-write",
        "developerInstructions": "\n\n".join(instructions),
    }


class _Turn:
    def __init__(self, assignment: Assignment, dialogue: Dialogue) -> None:
        self._assignment = assignment
        self._dialogue = dialogue
        self._ids = counter(1)
        self._thread = ""
        self._has_begun = False
        self._items: dict[str, Record] = {}  # Those under way.
        self._streamed: set[str] = set()
        self._totals: dict[str, int] = {}  # By thread. They include earlier jobs.
        self._tokens = 0
        self._ending: Ending | None = None

    def lead(self) -> Ending:
        self._request("initialize", clientInfo={"name": "spacekeeper", "version": VERSION})
        self._dialogue.send({"method": "initialized"})
        login = self._request("account/read")
        if login.get("requiresOpenaiAuth") and not login.get("account"):
            return Ending("failed", logged_out(TITLE, _LOG_IN))
        self._open_thread()
        self._dialogue.reporter.resumes_as(self._thread)
        prompt = [{"type": "text", "text": self._assignment.prompt}]
        self._request("turn/start", threadId=self._thread, input=prompt)
        while not self._ending:
            self._handle(self._dialogue.receive())
        return self._ending

    def _open_thread(self) -> None:
        assignment, folder = self._assignment, str(self._assignment.folder)
        if assignment.rendered != assignment.folder:
            skills = assignment.rendered / ".agents" / "skills"
            self._request("skills/extraRoots/set", extraRoots=[str(skills)])
        own = as_record(self._request("config/read", cwd=folder).get("config"))
        options = _thread_options(assignment, own)
        if assignment.session:
            with suppress(_RefusedError):
                thread = assignment.session
                self._request(
                    "thread/resume", threadId=thread, cwd=folder, excludeTurns=True, **options
                )
                self._thread = thread
        if self._thread:
            # A resumed thread keeps its first instructions until it is compacted.
            self._inject("developer", tagged(_NEWER, assignment.context))
            return
        # Given a `cwd` here, Codex would mark the folder as trusted in the person's config.
        started = self._request("thread/start", **options)
        self._thread = as_string(as_record(started.get("thread")).get("id"))
        if recap := tagged(assignment.recap):
            self._inject("user", recap)

    def _inject(self, role: str, text: str) -> None:
        item = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
        self._request("thread/inject_items", threadId=self._thread, items=[item])

    def _send(self, method: str, **params: object) -> int:
        request_id = next(self._ids)
        self._dialogue.send({"id": request_id, "method": method, "params": params})
        return request_id

    def _request(self, method: str, **params: object) -> Record:
        request_id = self._send(method, **params)
        while "method" in (message := self._dialogue.receive()) or message.get("id") != request_id:
            self._handle(message)
        if "error" in message:
            said = as_string(as_record(message["error"]).get("message"))
            raise _RefusedError(Ending("failed", f"{TITLE} could not start the job: {said}"))
        return as_record(message.get("result"))

    def _handle(self, message: Record) -> None:
        method, params = as_string(message.get("method")), as_record(message.get("params"))
        is_ours = params.get("threadId") == self._thread  # Subagents have threads of their own.
        if method and "id" in message:
            self._consider(message["id"], method, params)
        elif method == "serverRequest/resolved":
            self._dialogue.withdraw(params.get("requestId"))
        elif method == "thread/tokenUsage/updated":
            self._count(as_string(params.get("threadId")), as_record(params.get("tokenUsage")))
        elif method in ("item/started", "item/completed"):
            self._show(as_record(params.get("item")), method == "item/completed", is_ours)
        elif is_ours:
            self._follow(method, params)

    def _follow(self, method: str, params: Record) -> None:
        turn = as_record(params.get("turn"))
        if method == "item/agentMessage/delta":
            self._streamed.add(item_id := as_string(params.get("itemId")))
            self._dialogue.say(item_id, as_string(params.get("delta")))
        elif method == "error" and params.get("willRetry"):
            self._dialogue.call(retrying(_said(as_record(params.get("error")))))
        elif method == "turn/started":
            self._has_begun = True
            self._dialogue.interrupt = lambda: self._send(
                "turn/interrupt", threadId=self._thread, turnId=turn.get("id")
            )
        elif method == "turn/completed" and turn.get("status") == "completed":
            self._ending = Ending("done", tokens=self._tokens)
        elif method == "turn/completed":
            self._ending = Ending("failed", _explain(as_record(turn.get("error"))), self._tokens)

    def _show(self, item: Record, is_over: bool, is_ours: bool) -> None:
        item_id = as_string(item.get("id"))
        self._items[item_id] = item
        if is_over:
            del self._items[item_id]
        if call := items.tool_call(item, is_over):
            self._dialogue.call(call)
        elif is_over and is_ours and item.get("type") in ("agentMessage", "plan"):
            self._dialogue.say(
                item_id, "" if item_id in self._streamed else as_string(item.get("text"))
            )

    def _count(self, thread: str, usage: Record) -> None:
        total = count(as_record(usage.get("total")).get("totalTokens"))
        if self._has_begun and total != self._totals.get(thread):  # It may repeat a report.
            self._tokens += count(as_record(usage.get("last")).get("totalTokens"))
        self._totals[thread] = total

    def _consider(self, request_id: object, method: str, params: Record) -> None:
        item = self._items.get(as_string(params.get("itemId")), {})
        if question := items.question(method, params, item):
            self._dialogue.hold(
                request_id,
                question.request,
                lambda is_approved: {"id": request_id, "result": question.answer(is_approved)},
            )
        else:
            error = {"code": _NO_SUCH_METHOD, "message": "Ask the person in your reply instead."}
            self._dialogue.send({"id": request_id, "error": error})


def _said(error: Record) -> str:
    return " ".join(texts_in([error.get("message"), error.get("additionalDetails")]))


def _explain(error: Record) -> str:
    said, cause = _said(error), error.get("codexErrorInfo")
    statuses = [as_record(part).get("httpStatusCode") for part in as_record(cause).values()]
    if cause == "unauthorized" or 401 in statuses:
        return logged_out(TITLE, _LOG_IN, said)
    return model_failure(TITLE, said or "its turn was interrupted")

"""One turn with an agent that speaks the Agent Client Protocol."""

import asyncio
import logging
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, cast

import acp
from acp import schema
from pydantic import ValidationError

from spacekeeper.adapters.agents.acp import calls
from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
from spacekeeper.adapters.agents.programs.dialogue import CutShortError, Dialogue, converse
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER, server_environment
from spacekeeper.adapters.agents.programs.wording import (
    count,
    logged_out,
    model_failure,
    notice,
    tagged,
)
from spacekeeper.adapters.transcripts.records import Record, as_record, as_string, texts_in
from spacekeeper.base.program import VERSION
from spacekeeper.base.system.process import Process

# Some agents are still replaying a conversation after they have said that it is loaded.
QUIET_SECONDS = 0.3

_LOGGED_OUT = (-32000, 401)
_EARLY_STOPS = {
    "max_tokens": "reached its model's token limit. Ask it to go on.",
    "max_turn_requests": "reached its limit of steps. Ask it to go on.",
    "refusal": "refused the request.",
    "cancelled": "cancelled its turn.",
}

# The SDK would print what an agent sent, unmasked, for each update of a kind that it lacks.
logging.getLogger("acp").addHandler(logging.NullHandler())
logging.getLogger("acp").propagate = False


def run(
    title: str, process: Process, assignment: Assignment, reporter: Reporter, log_in: str
) -> Ending:
    """`log_in` tells the person how to."""
    return converse(title, process, reporter, partial(_lead, assignment, log_in))


def _lead(assignment: Assignment, log_in: str, dialogue: Dialogue) -> Ending:
    turn = _Turn(assignment, dialogue)
    try:
        return asyncio.run(turn.lead())
    except ConnectionError:
        raise turn.transport.cut or dialogue.nonsense("it closed the connection") from None
    except (ValidationError, AttributeError):
        raise dialogue.nonsense("one of its answers has the wrong form") from None
    except acp.RequestError as error:
        said = " ".join(texts_in([str(error), as_record(error.data).get("details", error.data)]))
        if error.code in _LOGGED_OUT:
            return Ending("failed", logged_out(dialogue.title, log_in, said))
        return Ending("failed", model_failure(dialogue.title, said))


class _Transport:
    def __init__(self, dialogue: Dialogue) -> None:
        self.cut: CutShortError | None = None
        self._dialogue = dialogue

    async def send(self, message: Record) -> None:
        self._dialogue.send(message)

    async def receive(self) -> Record | None:
        try:
            while (message := await asyncio.to_thread(self._dialogue.poll)) is None:
                pass
        except CutShortError as cut:
            self.cut = cut
            return None
        return message

    async def close(self) -> None:
        """The process outlives the connection."""


class _Turn:
    """The protocol's client. It offers no files or terminals, so the agent uses its own."""

    def __init__(self, assignment: Assignment, dialogue: Dialogue) -> None:
        self.transport = _Transport(dialogue)
        self._assignment = assignment
        self._dialogue = dialogue
        self._has_begun = False
        self._last_update = 0.0
        self._calls: dict[str, Record] = {}
        self._held: set[Future[bool]] = set()

    async def lead(self) -> Ending:
        agent = acp.connect_to_agent(cast(acp.Client, self), self.transport)
        try:
            session, recap = await self._open_session(agent)
            self._dialogue.reporter.resumes_as(session)
            loop = asyncio.get_running_loop()
            stopped = asyncio.Event()
            self._dialogue.interrupt = lambda: loop.call_soon_threadsafe(stopped.set)
            stopper = asyncio.create_task(self._stop_when(stopped, agent, session))
            self._has_begun = True
            texts = [tagged(self._assignment.context, recap), self._assignment.prompt]
            blocks: list[Any] = [schema.TextContentBlock(type="text", text=t) for t in texts if t]
            answer = await agent.prompt(session_id=session, prompt=blocks)
            stopper.cancel()
        finally:
            await agent.close()
        tokens = count(answer.usage.total_tokens) if answer.usage else 0
        if cause := _EARLY_STOPS.get(answer.stop_reason):
            return Ending("failed", f"{self._dialogue.title} {cause}", tokens)
        return Ending("done", tokens=tokens)

    async def _open_session(self, agent: acp.Agent) -> tuple[str, str]:
        """Its id, and what it has to be told of the thread."""
        assignment = self._assignment
        greeting = await agent.initialize(
            protocol_version=acp.PROTOCOL_VERSION,
            client_info=schema.Implementation(name="spacekeeper", version=VERSION),
        )
        if greeting.protocol_version != acp.PROTOCOL_VERSION:
            raise self._dialogue.nonsense(f"it uses version {greeting.protocol_version} of ACP")
        able = greeting.agent_capabilities or schema.AgentCapabilities()
        place: Record = {"cwd": str(assignment.folder), "mcp_servers": _servers(assignment)}
        takes_folders = (
            able.session_capabilities and able.session_capabilities.additional_directories
        )
        if takes_folders and assignment.rendered != assignment.folder:
            place["additional_directories"] = [str(assignment.rendered)]
        if assignment.session and able.load_session:
            with suppress(acp.RequestError):
                await agent.load_session(session_id=assignment.session, **place)
                self._last_update = time.monotonic()
                while time.monotonic() < self._last_update + QUIET_SECONDS:
                    await asyncio.sleep(QUIET_SECONDS / 4)
                return assignment.session, ""
        return (await agent.new_session(**place)).session_id, assignment.recap

    async def _stop_when(self, stopped: asyncio.Event, agent: acp.Agent, session: str) -> None:
        await stopped.wait()
        with suppress(ConnectionError):
            await agent.cancel(session_id=session)
        for decision in list(self._held):
            decision.cancel()

    async def session_update(self, session_id: str, update: object, **_: object) -> None:
        self._last_update = time.monotonic()
        if not self._has_begun:
            return
        if isinstance(update, schema.AgentMessageChunk):
            text = as_string(getattr(update.content, "text", ""))
            self._dialogue.say(update.message_id or "", text)
        elif isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            call = self._calls.setdefault(update.tool_call_id, {})
            call.update(update.model_dump(exclude_none=True))
            self._dialogue.call(calls.tool_call(call))

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: object,
    ) -> schema.RequestPermissionResponse:
        # Never an "always" option: the person decides this one action.
        offered = {option.kind: option.option_id for option in options}
        call = self._calls.get(tool_call.tool_call_id, {}) | tool_call.model_dump(exclude_none=True)
        is_approved = calls.is_to_our_server(call) or await self._ask(call)
        chosen = offered.get("allow_once" if is_approved else "reject_once")
        if is_approved and chosen is None:
            cause = "The agent offered only to allow it for good. Allow it in the agent's settings."
            self._dialogue.call(notice("An approved action was not released", cause))
        if chosen is None or is_approved is None or self._dialogue.is_stopping:
            return schema.RequestPermissionResponse(
                outcome=schema.DeniedOutcome(outcome="cancelled")
            )
        outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen)
        return schema.RequestPermissionResponse(outcome=outcome)

    async def _ask(self, call: Record) -> bool | None:
        if self._dialogue.is_stopping:
            return None
        decision = self._dialogue.reporter.asks(calls.request(call, self._assignment.folder))
        self._held.add(decision)
        try:
            await asyncio.wait([asyncio.wrap_future(decision)])
            return None if decision.cancelled() else decision.result()
        finally:
            decision.cancel()
            self._held.discard(decision)


def _servers(assignment: Assignment) -> list[schema.McpServerStdio]:
    if not assignment.mcp_command:
        return []
    program, *arguments = assignment.mcp_command
    variables = server_environment(assignment).items()
    env = [schema.EnvVariable(name=name, value=value) for name, value in variables]
    return [schema.McpServerStdio(name=MCP_SERVER, command=program, args=arguments, env=env)]

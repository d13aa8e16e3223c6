// opencode has plugins in place of hooks. This one runs Spacekeeper's hooks, and throws only for a guard.
import { spawnSync } from "node:child_process"

const WRITERS = new Set(["write", "edit", "multiedit", "apply_patch", "patch", "bash", "shell"])

// What both versions do. `tell` shows a message to the person.
const hooksIn = (directory, tell) => {
  // It waits, since `opencode run` exits the moment that a turn ends.
  const hook = (event, session, more) => {
    try {
      const [program, ...words] = ours.program
      const input = JSON.stringify({ session_id: session, cwd: directory, ...more })
      const options = { input, timeout: 10000, windowsHide: true }
      const { stdout } = spawnSync(program, [...words, "hook", event, ours.connection], options)
      const { systemMessage: message, hookSpecificOutput: output, reason } = JSON.parse(stdout)
      if (message) tell(message).catch(() => {})
      return reason ?? output.additionalContext
    } catch {
      return ""
    }
  }
  const aroundTool = (event, session, tool, id, input, more) =>
    hook(event, session, { tool_name: tool, tool_use_id: id, tool_input: input, ...more })
  const matched = new Map()
  const briefs = new Map()
  return {
    knows: (session) => briefs.has(session),
    system: (session) => {
      if (!briefs.has(session)) briefs.set(session, hook("start", session))
      return [briefs.get(session), ...(matched.get(session) ?? [])].filter(Boolean)
    },
    prompt: (session, prompt) => {
      const text = hook("prompt", session, { prompt })
      if (text) matched.set(session, [...(matched.get(session) ?? []), text])
    },
    before: (session, tool, id, input) => {
      const reason = WRITERS.has(tool) && aroundTool("before-tool", session, tool, id, input)
      if (reason) throw new Error(reason)
    },
    after: (session, tool, id, input, more) => {
      const isWatched = WRITERS.has(tool) || tool === "read"
      return isWatched && aroundTool("after-tool", session, tool, id, input, more)
    },
    turn: (session, more) => hook("turn", session, more),
    compacted: (session) => {
      matched.delete(session)
      briefs.set(session, hook("start", session, { source: "compact" }))
    },
  }
}

const version1 = async ({ directory, client }) => {
  const tell = async (message) => client.tui.showToast({ body: { message, variant: "warning" } })
  const hooks = hooksIn(directory, tell)
  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (sessionID) system.push(...hooks.system(sessionID))
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      hooks.prompt(sessionID, typed.map((part) => part.text).join("\n"))
    },
    "tool.execute.before": async ({ sessionID, tool, callID }, { args }) =>
      hooks.before(sessionID, tool, callID, args),
    "tool.execute.after": async ({ sessionID, tool, callID, args }, result) => {
      const response = { output: result?.output, exit_code: result?.metadata?.exit }
      const note = hooks.after(sessionID, tool, callID, args, { tool_response: response })
      if (note) result.output += `\n${note}`
    },
    event: async ({ event }) => {
      if (event.type === "session.idle") hooks.turn(event.properties?.sessionID)
      if (event.type === "session.compacted") hooks.compacted(event.properties?.sessionID)
    },
  }
}

const version2 = async ({ location, session, tool, event }) => {
  if (!location || !session?.hook) return // Version 1 tries this too.
  const hooks = hooksIn(location.directory, async () => {})
  await session.hook("context", ({ sessionID, system }) => {
    system.push(...hooks.system(sessionID).map((text) => ({ type: "text", text })))
  })
  await session.hook("prompt", ({ sessionID, prompt }) => hooks.prompt(sessionID, prompt.text))
  await tool.hook("execute.before", (call) =>
    hooks.before(call.sessionID, call.tool, call.id, call.input),
  )
  await tool.hook("execute.after", (call) => {
    const { result, error } = call
    const more = error
      ? { hook_event_name: "PostToolUseFailure", error: error.message }
      : { tool_response: { output: result?.output?.output, exit_code: result?.output?.exit } }
    const text = hooks.after(call.sessionID, call.tool, call.id, call.input, more)
    if (text && Array.isArray(result?.content))
      call.result = { ...result, content: [...result.content, { type: "text", text }] }
  })
  await session.hook("experimental.idle", async ({ sessionID }) => {
    const text = hooks.turn(sessionID, { hook_event_name: "Stop" })
    if (text) await session.synthetic({ sessionID, text })
  })
  const ended = new AbortController()
  const follow = async () => {
    for await (const { type, data } of event.subscribe({ signal: ended.signal })) {
      if (ended.signal.aborted || !hooks.knows(data?.sessionID)) continue
      if (type === "session.compaction.ended") hooks.compacted(data.sessionID)
      // A turn that ends so is never idle.
      if (/^session\.execution\.(failed|interrupted)$/.test(type)) hooks.turn(data.sessionID)
    }
  }
  follow().catch(() => {})
  return () => ended.abort()
}

export default { id: "spacekeeper", server: version1, setup: version2 }

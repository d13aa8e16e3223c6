// opencode has plugins in place of hooks. This one runs Spacekeeper's hooks, and throws only for a guard.
import { spawnSync } from "node:child_process"

const WRITERS = new Set(["write", "edit", "multiedit", "apply_patch", "patch", "bash"])

export const Spacekeeper = async ({ directory, client }) => {
  const tell = async (message) => client.tui.showToast({ body: { message, variant: "warning" } })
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
  const aroundTool = (event, { tool, sessionID, callID }, args, more) =>
    hook(event, sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args, ...more })
  const matched = new Map()
  const briefs = new Map()

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook("start", sessionID))
      if (briefs.get(sessionID)) system.push(briefs.get(sessionID))
      system.push(...(matched.get(sessionID) ?? []))
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = hook("prompt", sessionID, { prompt: prompt.map((part) => part.text).join("\n") })
      if (text) matched.set(sessionID, [...(matched.get(sessionID) ?? []), text])
    },
    "tool.execute.before": async (call, { args }) => {
      const reason = WRITERS.has(call.tool) && aroundTool("before-tool", call, args)
      if (reason) throw new Error(reason)
    },
    "tool.execute.after": async (call, result) => {
      if (!WRITERS.has(call.tool) && call.tool !== "read") return
      const response = { output: result?.output, exit_code: result?.metadata?.exit }
      const note = aroundTool("after-tool", call, call.args, { tool_response: response })
      if (note) result.output += `\n${note}`
    },
    event: async ({ event }) => {
      const session = event.properties?.sessionID
      if (event.type === "session.idle") hook("turn", session)
      if (event.type === "session.compacted") {
        matched.delete(session)
        briefs.set(session, hook("start", session, { source: "compact" }))
      }
    },
  }
}

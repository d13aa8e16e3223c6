// opencode has plugins in place of hooks. This one runs Spacekeeper's hooks, and never throws.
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
      const { systemMessage: message, hookSpecificOutput } = JSON.parse(stdout)
      if (message) tell(message).catch(() => {})
      return hookSpecificOutput.additionalContext
    } catch {
      return ""
    }
  }
  const aroundTool = (event, { tool, sessionID, callID }, args) =>
    WRITERS.has(tool) &&
    hook(event, sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args })
  const briefs = new Map()

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook("start", sessionID))
      if (briefs.get(sessionID)) system.push(briefs.get(sessionID))
    },
    "tool.execute.before": async (call, { args }) => {
      aroundTool("before-tool", call, args)
    },
    "tool.execute.after": async (call, result) => {
      const note = aroundTool("after-tool", call, call.args)
      if (note) result.output += `\n${note}`
    },
    event: async ({ event }) => {
      if (event.type === "session.idle") hook("turn", event.properties.sessionID)
    },
  }
}

import { isDeepStrictEqual } from 'node:util'
import { parseJsonObject } from '../../../lib/json-object.ts'
import { isInside } from '../../../lib/real-path.ts'

const HOOK_SCRIPT = /\/(\.husky|\.githooks|\.(claude|codex|deepcode)\/hooks)\//i
const OTHER_AGENTS = /\/(\.mcp\.json$|\.(claude|codex|deepcode)\/)/i
/** In their settings: hooks, MCP servers, a status line, helpers that fetch a key, and variables for any of those. */
const NAMES_A_COMMAND = /hook|mcp|command|statusline|suggestion|helper|refresh|export|notify|plugin|^env$|^[A-Z]\w+$/
const IN_FRONT_MATTER = /^[ "']*(hooks|mcpServers)["' ]*:/m

/** Whether git or another agent would run a command of this text by itself, beyond those of the accepted one. */
export function runsCommands(
  file: string,
  options: { text: string; accepted: string; hookFolders: string[] },
): boolean {
  const { text, accepted, hookFolders } = options
  if (HOOK_SCRIPT.test(file) || hookFolders.some(folder => isInside(folder, file))) return true
  if (!OTHER_AGENTS.test(file)) return false
  if (/\.md$/i.test(file)) return IN_FRONT_MATTER.test(/^\ufeff?---(.*?)\n---/s.exec(text)?.[1] ?? '')
  if (/\.toml$/i.test(file)) return /hook|mcp|command|notify|\\u/i.test(text)
  if (!/\/(\.mcp|settings(\.local)?|hooks|plugin)\.json$/i.test(file)) return false
  const [now, before] = [settingsIn(text), settingsIn(accepted)]
  const isChanged = (key: string): boolean => !isDeepStrictEqual(now?.[key], before?.[key])
  const namesCommand = (key: string): boolean => NAMES_A_COMMAND.test(key) || NAMES_A_COMMAND.test(key.toLowerCase())
  if (!now) return /hook|mcp|command|helper|\\u/i.test(text)
  return Object.keys(now).some(key => isChanged(key) && (namesCommand(key) || /\.mcp\.json$/i.test(file)))
}

/** Undefined if it cannot be parsed here, which does not show that the other program cannot. */
function settingsIn(text: string): Record<string, unknown> | undefined {
  try {
    return parseJsonObject(text, 'settings')
  } catch {
    return undefined
  }
}

import { oneLine } from '../../lib/terminal-text.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { PresetInfo } from './api.ts'
import { type Dependencies, discover, noteUnused } from './discover.ts'

const MAX_BYTES = 4000
const MAX_NAME = 100
/** The longest of these with which all agents fit is how much of each description is shown. */
const DESCRIPTION_LENGTHS = [400, 200, 100, 60]
const HEADING = "When a task suits one of these agents, you can delegate it: give its name as spawn_agent's preset."

/** The agent files that the model may pick from, or nothing if there are none. */
export async function catalogue(
  deps: Dependencies,
  { session, permissions }: { session: Session; permissions: Permissions | undefined },
): Promise<string | undefined> {
  const isHidden = await permissions?.hiddenFrom(session, { isInstruction: true })
  const agents = (await discover(deps, deps.host.workspace)).filter(({ name, description, state, scope, persona }) => {
    if (state !== 'enabled' || scope === 'built-in' || !description || name.length > MAX_NAME) return false
    return !persona?.projectFile || !isHidden?.(persona.projectFile)
  })
  noteUnused(deps, agents)
  return agents.length > 0 ? [HEADING, ...linesFor(agents)].join('\n') : undefined
}

function linesFor(agents: PresetInfo[]): string[] {
  let fitting: string[] = []
  for (const length of DESCRIPTION_LENGTHS) {
    let bytes = 0
    fitting = agents
      .map(({ name, description }) => `- ${name}: ${oneLine(description, length)}`)
      .filter(line => {
        bytes += Buffer.byteLength(line) + 1
        return bytes <= MAX_BYTES
      })
    if (fitting.length === agents.length) return fitting
  }
  return [...fitting, `There are ${agents.length - fitting.length} more, which the user may name.`]
}

import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Agent } from '../agent/api.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Presets } from './api.ts'
import type { Dependencies } from './discover.ts'

export default definePlugin({
  needs: ['trust'],
  uses: ['agent', 'tools', 'commands', 'permissions', 'textReview'],
  provides: ['presets'],
  config: noConfig,
  setup({ host, trust, agent, tools, commands, permissions, textReview }) {
    const deps = { host, trust, textReview }
    tools?.hooks.offer.tap('presets', (offered, session) => offered.filter(({ name }) => isLeftTo(session, name)))
    if (agent) {
      applyPersonas(deps, agent, permissions)
      commands?.add({
        name: 'preset',
        description: 'Choose the agent preset of a new session',
        usage: '[NAME]',
        run: async context => (await import('./choose.ts')).runPreset(deps, agent, context),
      })
    }
    const presets: Presets = {
      list: async ({ workspace = host.workspace } = {}) => (await import('./discover.ts')).discover(deps, workspace),
    }
    return { presets }
  },
})

function applyPersonas(deps: Dependencies, agent: Agent, permissions: Permissions | undefined): void {
  agent.hooks.configure.tapPromise('presets', async proposal => {
    delete proposal.changes.persona
    if (proposal.changes.agent !== undefined) await (await import('./choose.ts')).freeze(deps, proposal)
  })
  agent.hooks.system.tap('presets', (base, { settings: { persona } }) => {
    if (!persona?.text) return base
    return persona.promptMode === 'replace' ? persona.text : `${base}\n\n${persona.text}`
  })
  // A preset is chosen before there is a session whose policy could be asked.
  agent.hooks.turnStart.tapPromise('presets', async turn => {
    const { session } = turn
    const path = session.settings.persona?.projectFile
    if (!path || session.last({ type: 'epoch' }) || !(await permissions?.hides({ session, path }))) return
    const message = `The preset "${session.settings.agent}" is in ${path}, which the model may not read. Choose another.`
    turn.end({ reason: 'blocked', message })
  })
}

/** Whether the presets of a session and of all its parents leave it a tool. */
function isLeftTo(session: Session | undefined, tool: string): boolean {
  if (!session) return true
  const { tools, deniedTools = [] } = session.settings.persona ?? {}
  const isMatch = (pattern: string): boolean => matches(pattern, tool)
  return (tools?.some(isMatch) ?? true) && !deniedTools.some(isMatch) && isLeftTo(session.parent, tool)
}

function matches(pattern: string, tool: string): boolean {
  if (pattern.endsWith('*')) return tool.startsWith(pattern.slice(0, -1))
  return pattern.startsWith('*') ? tool.endsWith(pattern.slice(1)) : pattern === tool
}

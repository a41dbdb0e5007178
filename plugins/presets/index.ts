import { existsSync } from 'node:fs'
import { definePlugin } from '../../host/plugin.ts'
import { withInstalled } from '../../kit/installed-files.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Agent } from '../agent/api.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { Presets } from './api.ts'
import type { Dependencies } from './discover.ts'
import { presetFolders } from './places.ts'

export default definePlugin({
  needs: ['trust'],
  uses: ['agent', 'tools', 'commands', 'permissions', 'textReview', 'packages', 'unused'],
  provides: ['presets'],
  config: noConfig,
  setup({ host, trust, agent, tools, commands, permissions, textReview, packages, unused }) {
    const deps = { host, trust, textReview, packages, unused }
    tools?.hooks.offer.tap('presets', (offered, session) => offered.filter(({ name }) => isLeftTo(session, name)))
    if (agent) {
      applyPersonas(deps, agent, permissions)
      if (tools) offerToModel(deps, { agent, tools, permissions })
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
  permissions?.hooks.paths.tap('presets', (policy, session) => {
    const root = session?.settings.persona?.pluginRoot
    return root ? withInstalled(policy, [root]) : policy
  })
  // A preset is chosen before there is a session whose policy could be asked.
  agent.hooks.turnStart.tapPromise('presets', async turn => {
    const { session } = turn
    const path = session.settings.persona?.projectFile
    if (!path || session.last({ type: 'epoch' }) || !(await permissions?.hides({ session, path, isInstruction: true })))
      return
    const message = `The preset "${session.settings.agent}" is in ${path}, which the model may not read. Choose another.`
    turn.end({ reason: 'blocked', message })
  })
}

/** Tells a model that can delegate which agent files there are. They are read once for each session. */
function offerToModel(
  deps: Dependencies,
  { agent, tools, permissions }: { agent: Agent; tools: Tools; permissions: Permissions | undefined },
): void {
  const { host, packages } = deps
  const listed = new WeakMap<Session, string | undefined>()

  async function mayHaveAgents(): Promise<boolean> {
    if (presetFolders(host.home, host.workspace).some(({ folder }) => existsSync(folder))) return true
    return ((await packages?.contributions()) ?? []).some(({ agents }) => agents?.length)
  }

  async function list(session: Session): Promise<string | undefined> {
    if (!(await mayHaveAgents()) || !tools.list(session).some(({ name }) => name === 'spawn_agent')) return undefined
    return (await import('./catalogue.ts')).catalogue(deps, { session, permissions })
  }

  agent.addContext({
    topic: 'presets',
    async render(session) {
      if (!listed.has(session)) listed.set(session, await list(session))
      return listed.get(session)
    },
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

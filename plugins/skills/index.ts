import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Skills } from './api.ts'
import { offerToSessions } from './in-sessions.ts'
import { Switches } from './switches.ts'

export default definePlugin({
  needs: ['store', 'trust'],
  uses: ['packages', 'agent', 'tools', 'commands', 'permissions', 'textReview', 'unused'],
  provides: ['skills'],
  config: noConfig,
  setup({ host, store, trust, packages, agent, tools, commands, permissions, textReview, unused }) {
    const deps = { host, trust, textReview, unused, packages, switches: new Switches(store) }
    if (agent && tools) offerToSessions(deps, { agent, tools, commands, permissions })
    const service = async (): Promise<Skills> => (await import('./manage.ts')).createService(deps)
    const skills: Skills = {
      list: async options => (await service()).list(options),
      get: async options => (await service()).get(options),
      import: async options => (await service()).import(options),
      setEnabled: async options => (await service()).setEnabled(options),
      remove: async options => (await service()).remove(options),
    }
    return { skills }
  },
})

import { existsSync } from 'node:fs'
import { definePlugin } from '../../host/plugin.ts'
import { claudeHome, codexHome } from '../../lib/claude-places.ts'
import { below } from '../../lib/paths.ts'
import { foldersFromTop } from '../../lib/repository.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Import } from './api.ts'

export default definePlugin({
  uses: ['config', 'agent', 'unused'],
  provides: ['import'],
  config: noConfig,
  setup({ host, config, agent, unused }) {
    const service: Import = {
      async passedOver() {
        const projects = foldersFromTop(host.workspace)
        const inProjects = projects.flatMap(folder => [below(folder, '.codex'), below(folder, '.claude/output-styles')])
        if (!config || ![claudeHome(), codexHome(), ...inProjects].some(existsSync)) return []
        return (await import('./passed-over.ts')).findPassedOver({ host, services: { config } }, projects)
      },
    }
    let isNoted = false
    // Not as a session opens, when no client has joined yet.
    agent?.hooks.turnStart.tapPromise('import', async () => {
      if (isNoted) return
      isNoted = true
      for (const found of await service.passedOver()) unused?.note(found)
    })
    return { import: service }
  },
})

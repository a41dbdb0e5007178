import { definePlugin } from '../../host/plugin.ts'
import { withInstalled } from '../../kit/installed-files.ts'
import { noConfig } from '../../lib/schema.ts'
import type { MarkdownCommands } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { addPackages } from './of-packages.ts'

export default definePlugin({
  needs: ['trust'],
  uses: ['commands', 'tools', 'permissions', 'textReview', 'unused', 'packages'],
  provides: ['markdownCommands'],
  config: noConfig,
  setup({ host, trust, commands, tools, permissions, textReview, unused, packages }) {
    const opened = new Set<string>()
    permissions?.hooks.paths.tap('markdown-commands', policy => withInstalled(policy, [...opened]))
    const deps: Dependencies = { host, trust, tools, permissions, textReview, unused, opened, sources: new Set() }
    if (packages) addPackages(deps, packages)
    commands?.addSource?.(async (session, taken) => (await import('./offer.ts')).offer(deps, { session, taken }))
    const markdownCommands: MarkdownCommands = {
      addSource(source) {
        deps.sources.add(source)
        return () => void deps.sources.delete(source)
      },
      inspect: async () => (await import('./offer.ts')).inspect(deps),
    }
    return { markdownCommands }
  },
})

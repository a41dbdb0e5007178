import { existsSync } from 'node:fs'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { below } from '../../lib/paths.ts'
import { PROJECT_FILES, USER_FILE } from './places.ts'

export default definePlugin({
  name: 'hooks',
  needs: ['trust', 'secrets', 'processes', 'approvals', 'tools', 'agent', 'commands'],
  uses: ['permissions', 'compaction', 'textReview'],
  config: z.strictObject({
    /** As in Claude Code's settings. A broken hook is named and skipped, so its shape is checked later. */
    hooks: z.record(z.string(), z.unknown()).optional(),
    unsandboxedProjects: z.array(z.string().regex(/^(\/|~\/)/, 'must start with / or ~/')).default([]),
  }),
  async setup(context, config) {
    const { host, commands, textReview } = context
    const files = [below(host.home, USER_FILE), ...PROJECT_FILES.map(path => below(host.workspace, path))]
    const unreviewed = (await textReview?.pending(host.workspace)) ?? []
    const deleted = PROJECT_FILES.filter(path =>
      unreviewed.some(({ file, isDeleted }) => isDeleted && file === below(host.workspace, path)),
    )
    const mayHaveHooks = config.hooks !== undefined || deleted.length > 0 || files.some(file => existsSync(file))
    const listing = mayHaveHooks ? (await import('./start.ts')).start(context, config, deleted) : ''
    commands.add({
      name: 'hooks',
      description: 'List the command hooks in force',
      run: () => listing || 'No hooks are in force.',
    })
  },
})

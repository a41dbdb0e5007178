import { existsSync } from 'node:fs'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { PROJECT_FILES, USER_FILE } from '../../lib/hook-files.ts'
import { below } from '../../lib/paths.ts'

export default definePlugin({
  name: 'hooks',
  needs: ['trust', 'secrets', 'processes', 'approvals', 'tools', 'agent', 'commands'],
  uses: ['permissions', 'compaction', 'textReview', 'packages', 'questions', 'unused'],
  config: z.strictObject({
    /** Your hooks by event, written as in Claude Code's settings. A broken hook is named and skipped. */
    hooks: z.record(z.string(), z.unknown()).optional(),
    /** Projects whose hooks run outside the sandbox. Each path starts with `/` or `~/`. */
    unsandboxedProjects: z.array(z.string().regex(/^(\/|~\/)/, 'must start with / or ~/')).default([]),
    /** How long after a turn a Notification hook hears that the session is idle. */
    idleSeconds: z.number().min(0).max(86_400).default(60),
  }),
  async setup(context, config) {
    const { host, commands, textReview, packages } = context
    const files = [below(host.home, USER_FILE), ...PROJECT_FILES.map(path => below(host.workspace, path))]
    const unreviewed = (await textReview?.pending(host.workspace)) ?? []
    const deleted = PROJECT_FILES.filter(path =>
      unreviewed.some(({ file, isDeleted }) => isDeleted && file === below(host.workspace, path)),
    )
    const added = (await packages?.hooks?.()) ?? []
    const mayHaveHooks =
      config.hooks !== undefined || deleted.length + added.length > 0 || files.some(file => existsSync(file))
    const listing = mayHaveHooks ? (await import('./start.ts')).start(context, config, { deleted, added }) : ''
    commands.add({
      name: 'hooks',
      description: 'List the command hooks in force',
      run: () => listing || 'No hooks are in force.',
    })
  },
})

import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type {} from '../permissions/api.ts'
import type { Terminals } from './api.ts'
import { findFiles } from './files.ts'

export default definePlugin({
  needs: ['processes'],
  uses: ['permissions'],
  provides: ['terminals'],
  config: noConfig,
  setup({ processes, permissions }) {
    const files = findFiles()
    const needed = Object.values(files ?? {})
    permissions?.hooks.paths.tap('terminals', paths => ({ ...paths, readable: [...paths.readable, ...needed] }))
    const terminals: Terminals = {
      isAvailable: files !== undefined,
      async start(request) {
        if (!files) throw new Error('@lydell/node-pty is not installed for this system, so there are no terminals.')
        return (await import('./terminal.ts')).startTerminal(processes, files, request)
      },
    }
    return { terminals }
  },
})

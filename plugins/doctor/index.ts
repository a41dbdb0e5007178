import type { Undo } from '../../host/api.ts'
import { definePlugin } from '../../host/plugin.ts'
import { Registry } from '../../lib/registry.ts'
import { noConfig } from '../../lib/schema.ts'
import type { CommandResult } from '../commands/api.ts'
import type { Doctor, DoctorCheck } from './api.ts'

export default definePlugin({
  needs: ['commands'],
  provides: ['doctor'],
  config: noConfig,
  setup({ commands }) {
    const checks = new Registry<DoctorCheck>('check')
    let removeCommand: Undo | undefined

    async function report(): Promise<CommandResult> {
      const rows = (await doctor.run()).map(({ check, ...finding }) => {
        return [check, finding.status, finding.message, finding.status === 'ok' ? '' : finding.fix]
      })
      return { view: [{ type: 'table', columns: ['Check', 'Status', 'Finding', 'Fix'], rows }] }
    }

    const doctor: Doctor = {
      add(check) {
        const removeCheck = checks.add(check.name, check)
        const description = "Run the plugins' checks"
        removeCommand ??= commands.add({ name: 'doctor', description, isFallback: true, run: report })
        return () => {
          removeCheck()
          if (checks.sorted().length > 0) return
          removeCommand?.()
          removeCommand = undefined
        }
      },
      run: async () => (await import('./plugin-checks.ts')).runChecks(checks.sorted()),
    }
    return { doctor }
  },
})

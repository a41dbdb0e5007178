import { definePlugin } from '../../host/plugin.ts'
import { DscodeError } from '../../lib/errors.ts'
import { tuiConfig } from './config.ts'

export default definePlugin({
  needs: ['hosts', 'sessions'],
  uses: ['history', 'trust', 'providers', 'config'],
  config: tuiConfig,
  setup(services, config) {
    services.host.hooks.ready.tapPromise('tui', async () => {
      if (!process.stdin.isTTY || !services.host.stdout.isTerminal || process.env.TERM === 'dumb') {
        const hint = 'In a script or a pipe, use: dscode exec "your task"'
        throw new DscodeError('NO_TERMINAL', { message: 'dscode needs a terminal for its input and output.', hint })
      }
      const { RunningApp } = await import('./app.ts')
      await new RunningApp(services, config).start()
    })
  },
})

import { SyncWaterfallHook } from 'tapable'
import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Session } from '../sessions/api.ts'
import type { Environment, Launcher, Processes } from './api.ts'
import type { HostLauncher } from './host-launcher.ts'

export default definePlugin({
  name: 'processes',
  needs: ['secrets'],
  provides: ['processes'],
  config: noConfig,
  setup({ secrets, onDispose }) {
    const hooks: Processes['hooks'] = { environment: new SyncWaterfallHook(['environment', 'session']) }
    const launchers = new Set<Launcher>()
    const lifetime = new AbortController()
    let onHost: Promise<HostLauncher> | undefined

    function environment(session?: Session): Environment {
      const inherited: Environment = {}
      for (const [name, value] of Object.entries(process.env)) {
        if (value !== undefined && !secrets.isKnown({ name, value })) inherited[name] = value
      }
      return hooks.environment.call(inherited, session)
    }

    /** The latest comes first, so that an overlay's backend wins over a built-in one. */
    async function launcherFor(session: Session | undefined): Promise<Launcher | undefined> {
      for (const launcher of [...launchers].reverse()) if (await launcher.confines(session)) return launcher
      return undefined
    }

    function hostLauncher(): Promise<HostLauncher> {
      onHost ??= import('./host-launcher.ts').then(({ HostLauncher }) => new HostLauncher(lifetime.signal))
      return onHost
    }

    onDispose(async () => {
      lifetime.abort(new Error('dscode is stopping, so no process can start.'))
      await (await onHost)?.close()
    })

    const processes: Processes = {
      hooks,
      environment,
      addLauncher(launcher) {
        launchers.add(launcher)
        return () => void launchers.delete(launcher)
      },
      isSandboxed: async session => (await launcherFor(session)) !== undefined,
      endUnconfined: async session => (await onHost)?.endOwnedBy(session),
      async start(request) {
        const sandbox = request.policy === 'sandbox' ? await launcherFor(request.session) : undefined
        const launcher = sandbox ?? (await hostLauncher())
        const running = await launcher.start({ ...request, env: request.env ?? environment(request.session) })
        if (request.input !== undefined) running.stdin?.end(request.input)
        return running
      },
    }
    return { processes }
  },
})

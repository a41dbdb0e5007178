import { SyncWaterfallHook } from 'tapable'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Session } from '../sessions/api.ts'
import type { Caps, Environment, Launcher, Processes, ProcessRequest } from './api.ts'
import type { CapWatcher } from './cap-watcher.ts'
import type { HostLauncher } from './host-launcher.ts'

export default definePlugin({
  name: 'processes',
  needs: ['secrets'],
  provides: ['processes'],
  config: z.strictObject({
    /**
     * The most memory that all of a command's processes may use, in RAM or in swap. Shared pages count once; mapped
     * files and reserved addresses don't count. By default, 90% of the machine's RAM, or of its container's limit.
     */
    maxMemoryMb: z.int().positive().optional(),
    /** The most processes and threads of one command. By default 8,192, or half of `ulimit -u` if that is less. */
    maxProcesses: z.int().positive().optional(),
  }),
  setup({ host, secrets, onDispose }, config) {
    const hooks: Processes['hooks'] = { environment: new SyncWaterfallHook(['environment', 'session']) }
    const launchers = new Set<Launcher>()
    const freezes = new Set<(session: Session | undefined) => boolean>()
    const isFrozen = (session: Session | undefined): boolean => [...freezes].some(holds => holds(session))
    const lifetime = new AbortController()
    let onHost: Promise<HostLauncher> | undefined
    let watcher: Promise<CapWatcher | undefined> | undefined

    function environment(session?: Session): Environment {
      const inherited: Environment = {}
      for (const [name, value] of Object.entries(process.env)) {
        if (value !== undefined && !secrets.isKnown({ name, value })) inherited[name] = value
      }
      return hooks.environment.call(inherited, session)
    }

    /** The latest comes first, so that an overlay's backend wins over a built-in one. */
    async function launcherFor(
      session: Session | undefined,
      { toReading }: { toReading: boolean },
    ): Promise<Launcher | undefined> {
      for (const launcher of [...launchers].reverse()) {
        if (await (toReading ? launcher.confinesToReading?.(session) : launcher.confines(session))) return launcher
      }
      return undefined
    }

    function hostLauncher(): Promise<HostLauncher> {
      onHost ??= import('./host-launcher.ts').then(({ HostLauncher }) => new HostLauncher(lifetime.signal))
      return onHost
    }

    async function caps(): Promise<Caps | undefined> {
      return process.platform === 'linux' ? (await import('./caps.ts')).capsFrom(config) : undefined
    }

    function capWatcher(): Promise<CapWatcher | undefined> {
      watcher ??= caps().then(async found => found && new (await import('./cap-watcher.ts')).CapWatcher(found))
      return watcher
    }

    function tellOfEnding({ session, label, argv }: ProcessRequest, why: string): void {
      const text = `Ended "${oneLine(label ?? argv.join(' '), 100)}", since ${why}.`
      if (session && !session.closed) session.notify({ text, actor: 'plugin:processes' })
      else host.warn(text)
    }

    onDispose(async () => {
      lifetime.abort(new Error('dscode is stopping, so no process can start.'))
      await (await onHost)?.close()
      void watcher?.then(started => started?.close())
    })

    const processes: Processes = {
      hooks,
      environment,
      caps,
      addLauncher(launcher) {
        launchers.add(launcher)
        return () => void launchers.delete(launcher)
      },
      addFreeze(holds) {
        freezes.add(holds)
        return () => void freezes.delete(holds)
      },
      isFrozen,
      isSandboxed: async session => (await launcherFor(session, { toReading: isFrozen(session) })) !== undefined,
      endUnconfined: async session => (await onHost)?.endOwnedBy(session),
      async start(request) {
        const capped = await capWatcher()
        const { session, policy, isolated } = request
        const toReading = policy === 'sandbox' && !isolated && isFrozen(session)
        const reading = toReading ? await launcherFor(session, { toReading }) : undefined
        // A hook of the user's still runs where nothing can keep it from writing.
        const sandbox = reading ?? (policy === 'sandbox' ? await launcherFor(session, { toReading: false }) : undefined)
        const launcher = sandbox ?? (await hostLauncher())
        const running = await launcher.start({
          ...request,
          ...(reading && { onlyReads: true }),
          env: request.env ?? environment(session),
        })
        if (request.input !== undefined) running.stdin?.end(request.input)
        return capped?.watch(running, why => tellOfEnding(request, why)) ?? running
      },
    }
    return { processes }
  },
})

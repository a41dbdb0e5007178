import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import type {} from '../../lib/dial.ts'
import type { Launcher } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Sandbox } from './api.ts'
import { Backends } from './backends.ts'
import type { Boxes } from './boxes.ts'
import { cacheFolder, pendingFiles } from './folders.ts'

const PROMPT =
  'Sandboxed commands can write only in the workspace; their /tmp and home are private, and each network host needs a grant. ' +
  'Use escalate only when the sandbox is in the way.'

/** Ahead of the plugins that read instructions and skills. */
const FIRST = { name: 'sandbox', stage: -100 }

const ports = z.array(z.int().min(1).max(65535)).default([])

export default definePlugin({
  name: 'sandbox',
  needs: ['processes', 'permissions', 'tools', 'sessions', 'approvals'],
  uses: ['agent', 'resolver'],
  provides: ['sandbox'],
  config: z.strictObject({
    mode: z.enum(['auto', 'external']).default('auto'),
    allowPorts: ports,
    /** Those of `--allow-port`, which add to the user's list. */
    extraPorts: ports,
  }),
  async setup({ host, processes, permissions, tools, sessions, approvals, agent, resolver, onDispose }, config) {
    const isExternal = config.mode === 'external'
    const backends = new Backends(host)
    let loading: Promise<Boxes> | undefined
    /** Absent until the first command. */
    let boxes: Boxes | undefined
    let hasReported = false
    /** The sessions that may have processes from their time under full access. */
    const unconfined = new Set<Session>()

    if (pendingFiles(host).length > 0) (await import('./guard/journal.ts')).recover(host)

    function followPresets(): void {
      boxes?.followPresets()
      for (const session of unconfined) {
        if (!session.closed && permissions.preset(session) === 'danger-full-access') continue
        unconfined.delete(session)
        void processes.endUnconfined(session)
      }
    }

    async function load(): Promise<Boxes> {
      const { Boxes } = await import('./boxes.ts')
      const ports = [...new Set([...config.allowPorts, ...config.extraPorts])]
      boxes = new Boxes({ host, processes, permissions, tools, approvals, ports, resolve: resolver?.resolve })
      return boxes
    }

    function loaded(): Promise<Boxes> {
      loading ??= load()
      return loading
    }

    async function confines(session: Session | undefined): Promise<boolean> {
      const preset = permissions.preset(session)
      if (preset === 'danger-full-access') {
        if (session) unconfined.add(session)
        return false
      }
      // A container does not make the workspace read-only.
      if (isExternal) return preset !== 'read-only'
      const { backend, status } = await backends.choice()
      if (backend || hasReported) return backend !== undefined
      hasReported = true
      const effect =
        preset === 'read-only' ? 'commands are refused' : 'each command needs approval and then runs unconfined'
      const text = `There is no sandbox, so ${effect}. ${status.problem} ${status.remedy}`
      if (session) session.notify({ text, actor: 'plugin:sandbox' })
      else host.warn(text)
      return false
    }

    /** A sandbox takes as long to start as the first command takes to be judged and the workspace to be saved. */
    async function prepare(session: Session): Promise<void> {
      if (isExternal || permissions.preset(session) === 'danger-full-access') return
      const { backend } = await backends.choice()
      if (backend) (await loaded()).prepare(session, backend)
    }

    const start: Launcher['start'] = async request => {
      const all = await loaded()
      if (isExternal) return all.startInContainer(request)
      const { backend } = await backends.choice()
      if (!backend) throw new Error('The sandbox went away, so nothing ran.')
      return all.start(request, backend).catch(error => {
        backends.doubt(error)
        throw error
      })
    }

    processes.addLauncher({ confines, start })
    // So that the model can read the sources of what it has installed.
    permissions.hooks.paths.tap('sandbox', paths => ({ ...paths, readable: [...paths.readable, cacheFolder(host)] }))
    tools.hooks.guard.tapPromise('sandbox', async call => void (await boxes?.beforeJudging(call)))
    // Last, so that no other tap's process takes the command's leave.
    tools.hooks.before.tapPromise({ name: 'sandbox', stage: 100 }, async call => {
      if (boxes || call.action.sandboxed) (await loaded()).beforeCall(call)
    })
    tools.hooks.result.tapPromise(FIRST, async (result, call) => boxes?.afterCall(result, call) ?? result)
    sessions.hooks.event.tap('sandbox', (event, session) => {
      if (event.type === 'settings') followPresets()
      if (event.type === 'tool.call' && event.data.action?.sandboxed) prepare(session).catch(() => {})
    })
    // A temporary change leaves no event, and is made only after this hook.
    agent?.hooks.configure.tap('sandbox', () => void setImmediate(followPresets))
    agent?.hooks.turnStart.tapPromise(FIRST, async ({ session, signal }) => {
      await boxes?.startTurn({ session, signal })
      // Without a sandbox, an unattended run would be refused every command. Say so before it costs anything.
      const needsOne = ['workspace-write', 'auto-review'].includes(permissions.preset(session))
      if (needsOne && !session.settings.approveAll && !session.parent) await confines(session)
    })
    agent?.hooks.turnEnd.tap(FIRST, () => void boxes?.checkAll())
    // Last, since Stop hooks run commands too, and what changes from here on is the user's doing.
    agent?.hooks.turnDone.tap({ name: 'sandbox', stage: 100 }, () => boxes?.checkAll())
    agent?.hooks.close.tapPromise('sandbox', async session => boxes?.close(session))
    agent?.addPromptSection({
      name: 'sandbox',
      text: session => (isExternal || permissions.preset(session) === 'danger-full-access' ? undefined : PROMPT),
    })
    onDispose(async () => (await loading)?.closeAll())

    const sandbox: Sandbox = {
      addBackend: backend => backends.add(backend),
      status: async () => (isExternal ? { state: 'external' } : (await backends.choice({ fresh: true })).status),
    }
    return { sandbox }
  },
})

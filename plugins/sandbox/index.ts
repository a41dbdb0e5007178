import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import type {} from '../../lib/dial.ts'
import type { Launcher } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Sandbox } from './api.ts'
import { Backends } from './backends.ts'
import type { Boxes } from './boxes.ts'
import { cacheFolder } from './folders.ts'

const PROMPT =
  'Sandboxed commands can write only in the workspace; their /tmp and home are private, and each network host needs a grant. ' +
  'Use escalate only when the sandbox is in the way.'

const ports = z.array(z.int().min(1).max(65535)).default([])

export default definePlugin({
  name: 'sandbox',
  needs: ['processes', 'permissions', 'tools', 'sessions'],
  uses: ['agent', 'resolver'],
  provides: ['sandbox'],
  config: z.strictObject({
    mode: z.enum(['auto', 'external']).default('auto'),
    allowPorts: ports,
    /** Those of `--allow-port`, which add to the user's list. */
    extraPorts: ports,
  }),
  setup({ host, processes, permissions, tools, sessions, agent, resolver, onDispose }, config) {
    const isExternal = config.mode === 'external'
    const backends = new Backends(host)
    let loading: Promise<Boxes> | undefined
    /** Absent until the first command. */
    let boxes: Boxes | undefined
    let hasReported = false

    async function load(): Promise<Boxes> {
      const { Boxes } = await import('./boxes.ts')
      const ports = [...new Set([...config.allowPorts, ...config.extraPorts])]
      boxes = new Boxes({ host, processes, permissions, tools, ports, resolve: resolver?.resolve })
      return boxes
    }

    async function confines(session: Session | undefined): Promise<boolean> {
      const preset = permissions.preset(session)
      if (preset === 'danger-full-access') return false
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

    const start: Launcher['start'] = async request => {
      loading ??= load()
      const all = await loading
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
    tools.hooks.guard.tap('sandbox', call => void boxes?.beforeCall(call))
    tools.hooks.result.tap('sandbox', (result, call) => boxes?.afterCall(result, call) ?? result)
    sessions.hooks.event.tap('sandbox', ({ type }) => {
      if (type === 'settings') boxes?.followPresets()
    })
    // A temporary change leaves no event, and is made only after this hook.
    agent?.hooks.configure.tap('sandbox', () => void setImmediate(() => boxes?.followPresets()))
    agent?.hooks.turnStart.tapPromise('sandbox', async ({ session }) => {
      // Without a sandbox, an unattended run would be refused every command. Say so before it costs anything.
      const needsOne = ['workspace-write', 'auto-review'].includes(permissions.preset(session))
      if (needsOne && !session.settings.approveAll && !session.parent) await confines(session)
    })
    agent?.hooks.turnEnd.tap('sandbox', () => void boxes?.checkAll())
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

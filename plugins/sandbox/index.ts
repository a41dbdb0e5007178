import { existsSync } from 'node:fs'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import type {} from '../../lib/dial.ts'
import { recordAt } from '../../lib/records.ts'
import { STAGE } from '../../lib/stages.ts'
import { firstFew } from '../../lib/words.ts'
import type { Launcher } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { PathView, Sandbox, SandboxBackend } from './api.ts'
import { Backends } from './backends.ts'
import { addCommands } from './commands.ts'
import { cacheFolder, pendingFiles, scratchFolder } from './folders.ts'
import { ACTOR, Notes } from './notes.ts'
import type { Ports } from './ports.ts'
import type { Runtime } from './runtime.ts'

const PROMPT =
  'Sandboxed commands can write only in the workspace and in a private /tmp, and each network host needs a grant. ' +
  'Use escalate only when the sandbox is in the way.'
const OF_CHILD = ' The agent that started you has another /tmp and another localhost.'

/** Ahead of the plugins that read instructions and skills. */
const FIRST = { name: 'sandbox', stage: STAGE.checkWorkspace }

const ports = z.array(z.int().min(1).max(65535)).default([])

export default definePlugin({
  name: 'sandbox',
  needs: ['processes', 'permissions', 'tools', 'sessions', 'approvals'],
  uses: ['agent', 'commands', 'resolver', 'trust', 'textReview'],
  provides: ['sandbox'],
  config: z.strictObject({
    /**
     * `auto` confines commands in dscode's own sandbox. `external` declares that a container around dscode is the
     * boundary.
     */
    mode: z.enum(['auto', 'external']).default('auto'),
    /** Ports of your machine's loopback that commands may reach, such as a local database's. */
    allowPorts: ports,
    /** Set by `--allow-port`: ports that add to `allowPorts`. */
    extraPorts: ports,
    /** Ports that commands serve on and that you can reach from outside the sandbox. */
    publishPorts: ports,
  }),
  async setup(context, config) {
    const { host, processes, permissions, tools, sessions, agent, commands, textReview, onDispose } = context
    const isExternal = config.mode === 'external'
    const backends = new Backends(host)
    const notes = new Notes(host)
    let loading: Promise<Runtime> | undefined
    let runtime: Runtime | undefined
    let hasReported = false
    /** The sessions that may have processes from their time under full access. */
    const unconfined = new Set<Session>()

    if (pendingFiles(host).length > 0) (await import('./integrity/journal.ts')).recover(host)

    async function load(): Promise<Runtime> {
      const { Runtime } = await import('./runtime.ts')
      // A port that a command is to serve on cannot also lead out of the sandbox.
      const ports = [...new Set([...config.allowPorts, ...config.extraPorts])].filter(
        port => !config.publishPorts.includes(port),
      )
      const { trust, resolver } = context
      runtime = await Runtime.start({
        ...context,
        trust,
        textReview,
        notes,
        ports,
        resolve: resolver?.resolve,
        isExternal,
      })
      return runtime
    }

    function loaded(): Promise<Runtime> {
      loading ??= load()
      return loading
    }

    function followPresets(): void {
      runtime?.boxes.followPresets()
      for (const session of unconfined) {
        if (!session.closed && hasFullAccess(session)) continue
        unconfined.delete(session)
        void processes.endUnconfined(session)
      }
    }

    function hasFullAccess(session: Session | undefined): boolean {
      return permissions.preset(session) === 'danger-full-access'
    }

    function canEscalate(session: Session): boolean {
      return tools.list(session).some(({ parameters }) => 'escalate' in recordAt(parameters, 'properties'))
    }

    /** Undefined if the session's commands get no sandbox of dscode's. */
    async function backendOf(session: Session): Promise<SandboxBackend | undefined> {
      return isExternal || hasFullAccess(session) ? undefined : (await backends.choice()).backend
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
      if (session) session.notify({ text, actor: ACTOR })
      else host.warn(text)
      return false
    }

    /** A sandbox starts while the model thinks, or else while the first command is judged and the workspace saved. */
    async function prepare(session: Session): Promise<void> {
      const backend = await backendOf(session)
      if (backend && !processes.isFrozen?.(session)) (await loaded()).boxes.prepare(session, backend)
    }

    const start: Launcher['start'] = async request => {
      const { boxes } = await loaded()
      if (isExternal) return boxes.of(request.session).startInContainer(request)
      const { backend } = await backends.choice()
      if (!backend) throw new Error('The sandbox went away, so nothing ran.')
      return boxes.start(request, backend).catch(error => {
        backends.reprobeAfter(error)
        throw error
      })
    }

    async function portsOf(session: Session): Promise<Ports | undefined> {
      return (await backendOf(session))?.privateLoopback ? (await loaded()).boxes.of(session).ports : undefined
    }

    async function publishAhead(session: Session): Promise<void> {
      const ports = !session.parent && config.publishPorts.length > 0 && (await portsOf(session))
      if (!ports) return
      for (const port of config.publishPorts) session.notify({ text: await ports.publish(port), actor: ACTOR })
    }

    async function pathsOf(session: Session): Promise<PathView | undefined> {
      if (!(await backendOf(session))?.privateTmp) return undefined
      const [{ viewWithTmp }, { createScratch }] = [await import('./private-tmp.ts'), await import('./scratch.ts')]
      const folder = scratchFolder(host, session.id)
      createScratch(folder)
      return viewWithTmp(`${folder}/tmp`, permissions.paths(session))
    }

    const confinesToReading = async (): Promise<boolean> =>
      !isExternal && (await backends.choice()).backend !== undefined
    processes.addLauncher({ confines, confinesToReading, start })
    permissions.hooks.paths.tap('sandbox', (paths, session) => ({
      ...paths,
      ...(isExternal && { hidesNothing: true }),
      // So that the model can read the sources of what it has installed.
      readable: [...paths.readable, cacheFolder(host)],
      scratch: session && `${scratchFolder(host, session.id)}/tmp`,
    }))
    tools.hooks.guard.tapPromise('sandbox', async call =>
      call.action.sandboxed ? (await loaded()).calls.judge(call) : undefined,
    )
    // Last, so that no other tap's process can use the write access granted to this command.
    tools.hooks.before.tapPromise({ name: 'sandbox', stage: STAGE.grantWrites }, async call => {
      const isApprovedWrite = permissions.protectedWrites(call).length > 0 && !hasFullAccess(call.session)
      if (runtime || isApprovedWrite) (await loaded()).calls.before(call)
    })
    tools.hooks.result.tap(FIRST, (result, call) => {
      runtime?.calls.after(result, call)
      // The result of a nested call goes to a script, and the model might never see it.
      return call.parent ? result : notes.appendTo(result, call.session)
    })
    sessions.hooks.event.tap('sandbox', (event, session) => {
      if (event.type === 'settings') followPresets()
      if (event.type === 'tool.call' && event.data.action?.sandboxed) prepare(session).catch(() => {})
    })
    agent?.hooks.thinking.tapPromise('sandbox', async ({ session }, over) => {
      // Many sub-agents may run at once, and only read.
      if (!session.parent && canEscalate(session)) await prepare(session)
      runtime?.whileModelThinks(session, over)
    })
    // A temporary change leaves no event, and is made only after this hook.
    agent?.hooks.configure.tap('sandbox', () => void setImmediate(followPresets))
    agent?.hooks.open.tapPromise('sandbox', publishAhead)
    agent?.hooks.turnStart.tapPromise(FIRST, async ({ session }) => {
      const hasUnreviewed = ((await textReview?.pending(session.cwd)) ?? []).length > 0
      if (runtime || hasUnreviewed) (await loaded()).startTurn(session)
      // Without a sandbox, an unattended run would be refused every command. Say so before it costs anything.
      const needsOne = ['workspace-write', 'auto-review'].includes(permissions.preset(session))
      if (needsOne && !session.settings.approveAll && !session.parent) await confines(session)
    })
    agent?.hooks.step.tap(FIRST, ({ session }) => {
      const text = notes.take(session)
      if (text) agent.tell({ session, topic: 'sandbox', text, actor: ACTOR })
    })
    // Ahead of rewind's snapshot, and again after the taps that run commands of their own.
    for (const stage of [STAGE.settleWorkspace, STAGE.recheckWorkspace]) {
      agent?.hooks.turnDone.tapPromise({ name: 'sandbox', stage }, async (_ending, { session, signal }) =>
        runtime?.endTurn(session, signal),
      )
    }
    agent?.hooks.close.tapPromise('sandbox', async session => {
      const folder = scratchFolder(host, session.id)
      const scratch = existsSync(folder) ? await import('./scratch.ts') : undefined
      const text = scratch?.describeLoss(folder, session)
      if (text) agent.tell({ session, topic: 'sandbox', text: `[sandbox: ${text}]`, actor: ACTOR })
      if (text) session.notify({ text, actor: ACTOR })
      await runtime?.close(session)
      scratch?.removeScratch(folder)
    })
    agent?.addPromptSection({
      name: 'sandbox',
      text(session) {
        if (isExternal || hasFullAccess(session) || !canEscalate(session)) return undefined
        return PROMPT + (session.parent ? OF_CHILD : '')
      },
    })
    if (commands) addCommands(commands, { textReview, loaded, portsOf })
    onDispose(async () => (await loading)?.stop())

    const sandbox: Sandbox = {
      addBackend: backend => backends.add(backend),
      pathsOf,
      async describe(session) {
        if (isExternal && !hasFullAccess(session)) return 'the container that this runs in.'
        if (!(await backendOf(session))) return "none, so commands have the user's own rights and network."
        if (permissions.preset(session) === 'read-only') return 'commands can write only in /tmp, and have no network.'
        const hosts = firstFew(permissions.allowedHosts?.(session) ?? [])
        const network = hosts ? `They may reach ${hosts}; any other host asks.` : 'Each network host asks first.'
        return `commands write only in the workspace and /tmp, and see little of the home folder. ${network}`
      },
      forgetWorkspace: async workspace => (await import('./scratch.ts')).removeTraces({ home: host.home, workspace }),
      async status() {
        if (isExternal) return { state: 'external' }
        const { backend, status } = await backends.choice({ fresh: true })
        if (!backend || backend.protectsMissingPaths) return status
        return { ...status, ...(await import('./mount-set.ts')).problemIn(permissions.paths(), host.workspace) }
      },
    }
    return { sandbox }
  },
})

import { randomUUID } from 'node:crypto'
import {
  AsyncParallelHook,
  AsyncSeriesBailHook,
  AsyncSeriesHook,
  AsyncSeriesWaterfallHook,
  SyncBailHook,
  SyncHook,
  SyncWaterfallHook,
} from 'tapable'
import type { HostService } from '../../host/api.ts'
import { DscodeError, usageError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import { withChanges } from '../../lib/records.ts'
import type { Session, SessionLog, Sessions, SettingChanges } from '../sessions/api.ts'
import type { Agent, Proposal } from './api.ts'
import { Conversation } from './conversation.ts'
import { WorkQueue, type WorkQueueDependencies } from './work-queue.ts'

export function createHooks(): Agent['hooks'] {
  return {
    configure: new AsyncSeriesHook(['proposal']),
    open: new AsyncSeriesHook(['session']),
    close: new AsyncSeriesHook(['session']),
    handover: new SyncHook(['session', 'keys']),
    join: new SyncHook(['session', 'options']),
    reply: new SyncBailHook(['session', 'reply']),
    system: new SyncWaterfallHook(['text', 'session']),
    turnStart: new AsyncSeriesHook(['turn']),
    message: new AsyncSeriesWaterfallHook(['content', 'turn', 'actor']),
    step: new AsyncSeriesHook(['turn']),
    request: new AsyncSeriesWaterfallHook(['request', 'turn']),
    thinking: new AsyncParallelHook(['turn', 'over']),
    failure: new AsyncSeriesBailHook(['error', 'turn']),
    turnEnd: new AsyncSeriesBailHook(['turn']),
    turnDone: new AsyncSeriesHook(['ending', 'turn']),
  }
}

function storable(changes: SettingChanges): SettingChanges {
  const key = (['approveAll', 'mcpServers'] as const).find(name => changes[name])
  if (!key) return changes
  const message = `"${key}" holds for one run only, and cannot be stored with a session.`
  throw new DscodeError('SETTING_RUN_ONLY', { message, hint: 'Give it among the overrides.' })
}

function requireRows({ rows }: HostService, wanted: string[]): void {
  const absent = wanted.find(id => !rows.some(({ name, state }) => name === `dscode:${id}` && state === 'running'))
  if (absent)
    throw usageError(
      `A flag needs dscode's row "${absent}", which is off or replaced.`,
      'Turn it on, or leave out the flag.',
    )
}

function hasBegun(log: SessionLog): boolean {
  return log.last({ type: 'epoch' }) !== undefined
}

export interface AgentCore {
  agent: Agent
  queueOf(session: Session): WorkQueue
}

export function createAgent(deps: WorkQueueDependencies & { sessions: Sessions; host: HostService }): AgentCore {
  const { hooks, inbox, prompt, sessions, host } = deps
  const queues = new Map<string, WorkQueue>()
  const factSources = new Set<Parameters<Agent['addFacts']>[0]>()

  function queueOf({ id }: Session): WorkQueue {
    const workQueue = queues.get(id)
    if (!workQueue) throw new DscodeError('SESSION_CLOSED', { message: `Session ${id} is not open.` })
    return workQueue
  }

  /** The changes as the taps leave them. Throws if one refuses. */
  async function accepted(proposal: Proposal): Promise<SettingChanges> {
    await hooks.configure.promise(proposal)
    return proposal.changes
  }

  const agent: Agent = {
    hooks,
    addPromptSection: section => prompt.sections.add(section.name, section),
    addContext: source => prompt.sources.add(source.topic, source),
    addFacts(source) {
      factSources.add(source)
      return () => void factSources.delete(source)
    },
    facts: session => Object.assign({}, ...[...factSources].map(source => source(session))),

    async open({
      sessionId,
      cwd: wantedCwd,
      settings = {},
      overrides = {},
      needsRows = [],
      parent,
      actor = 'user',
      withoutModel,
    }) {
      requireRows(host, needsRows)
      const stored = sessionId === undefined ? undefined : sessions.find(sessionId)
      const cwd = realFolder(wantedCwd ?? stored?.workspace ?? host.workspace, 'Choose the workspace with --cwd.')
      // Settings are judged first, so that a refusal leaves no empty session behind.
      const current = stored?.settings ?? {}
      const place = { cwd, parent, withoutModel, hasBegun: stored !== undefined && hasBegun(sessions.log(stored.id)) }
      const lasting = storable(await accepted({ changes: { ...settings }, current, ...place }))
      const temporary = await accepted({ changes: { ...overrides }, current: withChanges(current, lasting), ...place })
      const session = stored
        ? sessions.claim({ id: stored.id, cwd })
        : sessions.create({ workspace: cwd, parent, actor })
      try {
        queues.set(session.id, new WorkQueue(deps, session))
        if (Object.keys(lasting).length > 0) session.configure({ changes: lasting, actor })
        session.override(temporary)
        await hooks.open.promise(session)
        return session
      } catch (error) {
        queues.delete(session.id)
        session.close()
        throw error
      }
    },

    async close(session) {
      await queues.get(session.id)?.close()
      if (!queues.has(session.id)) return
      try {
        await hooks.close.promise(session)
      } finally {
        queues.delete(session.id)
        session.close()
      }
    },

    async configure({ session, changes: wanted, actor, temporary }) {
      const { settings: current, cwd, parent } = session
      const changes = await accepted({ changes: { ...wanted }, current, cwd, parent, hasBegun: hasBegun(session) })
      if (temporary) session.override(changes)
      else if (Object.keys(changes).length > 0) session.configure({ changes: storable(changes), actor })
    },

    send({ session, actor, content, key = randomUUID(), mode = 'steer' }) {
      const workQueue = queueOf(session)
      const parts = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content
      inbox.put(session, { key, mode, content: parts }, actor)
      workQueue.wake()
    },

    tell({ session, topic, text, actor }) {
      session.append({ type: 'context', actor, data: { topic, text } })
    },

    sessions: () => [...queues.values()].map(({ session }) => session),
    stop: ({ session, actor }) => queueOf(session).stop(actor),
    idle: async session => queues.get(session.id)?.idle(),
    turn: session => queues.get(session.id)?.turn,
    exclusive: (session, work) => queueOf(session).exclusive(work),
    request: (session, { before } = {}) =>
      (before === undefined ? queueOf(session).conversation : Conversation.load(session, before)).request(),
    startEpoch: options => prompt.startEpoch(options),
  }
  return { agent, queueOf }
}

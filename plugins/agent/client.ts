import type { Undo } from '../../host/api.ts'
import type { Approvals } from '../approvals/api.ts'
import type { Commands } from '../commands/api.ts'
import type { Session, Sessions } from '../sessions/api.ts'
import type { AgentCore } from './agent.ts'
import type { Client, OpenOptions, SessionClient, Snapshot } from './api.ts'
import type { Inbox } from './inbox.ts'

const OUTPUT_TAIL = 4000
const BOOKKEEPING = ['epoch', 'inbox', 'inbox.withdrawn', 'context', 'usage'] as const
const actor = 'user'

interface ClientParts extends AgentCore {
  sessions: Sessions
  approvals: Approvals
  commands: Commands
  inbox: Inbox
}

type OpenCalls = Map<string, Snapshot['calls'][number]>

/** The client interface, for front ends in the Host's own process. */
export function createClient(parts: ClientParts): Client {
  const { agent, approvals, sessions } = parts
  const openCalls = new WeakMap<Session, OpenCalls>()
  agent.hooks.open.tap('client', session => void openCalls.set(session, trackCalls(session)))

  async function openOrJoin(options: OpenOptions): Promise<{ session: Session; openedAt: number }> {
    const stored = options.sessionId === undefined ? undefined : sessions.find(options.sessionId)
    const openedAt = stored?.position ?? 0
    const session = agent.sessions().find(({ id }) => id === stored?.id)
    if (!session) return { session: await agent.open(options), openedAt }
    await agent.configure({ session, changes: options.settings ?? {}, actor })
    await agent.configure({ session, changes: options.overrides ?? {}, actor, temporary: true })
    return { session, openedAt }
  }

  return {
    async open({ sessionId, cwd, settings, overrides, approver }) {
      const { session, openedAt } = await openOrJoin({ sessionId, cwd, settings, overrides })
      if (approver) approvals.addApprover(session)
      return sessionClient(parts, { session, openedAt, calls: openCalls.get(session) ?? new Map() })
    },
  }
}

function trackCalls(session: Session): OpenCalls {
  const calls: OpenCalls = new Map()
  session.subscribe(({ type, data }) => {
    if (type === 'tool.call') calls.set(data.id, { ...data, output: '' })
    else if (type === 'tool.result') calls.delete(data.id)
    else if (type === 'tool.output') {
      const call = calls.get(data.id)
      if (call) call.output = (call.output + data.text).slice(-OUTPUT_TAIL)
    }
  })
  return calls
}

function sessionClient(
  { agent, runnerOf, approvals, commands, inbox }: ClientParts,
  { session, openedAt, calls }: { session: Session; openedAt: number; calls: OpenCalls },
): SessionClient {
  const runningCommands = new Set<AbortController>()
  const following = new Set<Undo>()
  return {
    sessionId: session.id,
    openedAt,

    async snapshot() {
      const { working, turn } = runnerOf(session)
      return {
        sessionId: session.id,
        cwd: session.cwd,
        settings: session.settings,
        position: session.position,
        working,
        draft: { text: '', reasoning: '', ...turn?.draft },
        calls: [...calls.values()].map(call => ({ ...call })),
        approvals: approvals.pending(session),
        inbox: inbox.waiting(session).map(({ data }) => data),
        facts: agent.facts(session),
      }
    },

    async follow({ after, onEvent }) {
      // A listener may cause further events while it catches up, so read until none are left.
      for (let seen = after; seen < session.position; ) {
        const end = session.position
        for (const event of session.events({ after: seen, before: end + 1 })) onEvent(event)
        seen = end
      }
      const unfollow = session.subscribe(onEvent)
      following.add(unfollow)
      return unfollow
    },

    async close() {
      for (const unfollow of following) unfollow()
    },

    async command({ line }) {
      const controller = new AbortController()
      runningCommands.add(controller)
      try {
        const result = await commands.run({ session, line, signal: controller.signal })
        if (result?.send) agent.send({ session, actor, content: result.send })
        return result
      } finally {
        runningCommands.delete(controller)
      }
    },

    stop() {
      for (const controller of runningCommands) controller.abort()
      return agent.stop({ session, actor })
    },

    send: async ({ content, key, mode }) => agent.send({ session, actor, content, key, mode }),
    idle: () => agent.idle(session),
    answer: async ({ id, ...answer }) => approvals.answer({ session, id, answer, actor }),
    configure: changes => agent.configure({ session, changes, actor }),
    commands: async () => commands.list(),
    mentions: () => commands.mentions(session),
    transcript: async ({ before, limit }) => session.tail({ before, limit, except: BOOKKEEPING }),
  }
}

import { BOOKKEEPING, OUTPUT_TAIL } from '../../client/updates.ts'
import type { Undo } from '../../host/api.ts'
import { endOf } from '../../lib/cut.ts'
import { masked } from '../../lib/masked.ts'
import { rootOf } from '../../lib/root-session.ts'
import type { Approvals } from '../approvals/api.ts'
import type { CommandResult, Commands } from '../commands/api.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session, Sessions, SettingChanges } from '../sessions/api.ts'
import type { AgentCore } from './agent.ts'
import type { Client, OpenOptions, SessionClient, Snapshot } from './api.ts'
import type { Inbox } from './inbox.ts'
import { Overrides } from './overrides.ts'
import { RunningCommands } from './running-commands.ts'

const actor = 'user'

interface ClientDependencies extends AgentCore {
  sessions: Sessions
  approvals: Approvals
  commands: Commands
  inbox: Inbox
  secrets: Secrets
}

type OpenCalls = Map<string, Snapshot['calls'][number]>

/** What all the clients of one session have in common. */
interface Shared {
  calls: OpenCalls
  commands: RunningCommands
  overrides: Overrides
}

/** The client interface, for front ends in the Host's own process. */
export function createClient(deps: ClientDependencies): Client {
  const { agent, approvals, sessions } = deps
  const states = new WeakMap<Session, Shared>()

  function sharedOf(session: Session): Shared {
    const shared = states.get(session) ?? {
      calls: trackCalls(session),
      commands: new RunningCommands(session),
      overrides: new Overrides(session, deps),
    }
    states.set(session, shared)
    return shared
  }
  agent.hooks.open.tap('client', session => void sharedOf(session))
  agent.hooks.close.tap('client', session => sharedOf(session).commands.stop())

  async function join(session: Session, { settings = {}, overrides = {} }: OpenOptions): Promise<void> {
    if (hasChanges(settings)) await agent.configure({ session, changes: settings, actor })
    if (hasChanges(overrides)) await agent.configure({ session, changes: overrides, actor, temporary: true })
  }

  return {
    async open(options) {
      const { sessionId, cwd, settings, overrides, needsRows, approver } = options
      const stored = sessionId === undefined ? undefined : sessions.find(sessionId)
      const running = agent.sessions().find(({ id }) => id === stored?.id)
      if (running && approver) sharedOf(running).overrides.dropAbandoned()
      // Not the stored settings: full access that the last run left there, and that is given again, is this client's.
      const before = running?.settings ?? {}
      if (running) await join(running, { settings, overrides })
      const session = running ?? (await agent.open({ sessionId, cwd, settings, overrides, needsRows }))
      if (approver) approvals.addApprover(session)
      agent.hooks.join.call(session, options)
      const shared = sharedOf(session)
      const client = sessionClient(deps, { session, openedAt: stored?.position ?? 0, shared })
      shared.overrides.attribute(client, before)
      return client
    },
  }
}

function hasChanges(changes: SettingChanges): boolean {
  return Object.values(changes).some(value => value !== undefined)
}

/** A menu's text belongs to the menu, and that of a command which moves the client, to the session that it opens. */
function logCommand(
  session: Session,
  { line, result, secrets }: { line: string; result: CommandResult; secrets: Secrets },
): void {
  const { text, diff, view, choices, open } = result
  if (session.closed || choices?.length || open || !(text || diff || view)) return
  session.append({ type: 'command', actor, data: masked({ line, text, diff, view }, secrets) })
}

function trackCalls(session: Session): OpenCalls {
  const calls: OpenCalls = new Map()
  session.subscribe(({ type, data }) => {
    if (type === 'tool.call') calls.set(data.id, { ...data, output: '' })
    else if (type === 'tool.result') calls.delete(data.id)
    else if (type === 'tool.output') {
      const call = calls.get(data.id)
      if (call) call.output = endOf(call.output + data.text, OUTPUT_TAIL)
    }
  })
  return calls
}

function sessionClient(
  { agent, queueOf, approvals, commands, inbox, secrets }: ClientDependencies,
  { session, openedAt, shared }: { session: Session; openedAt: number; shared: Shared },
): SessionClient {
  const { calls, commands: runningCommands, overrides } = shared
  const following = new Set<Undo>()
  const client: SessionClient = {
    sessionId: session.id,
    openedAt,

    async snapshot() {
      const { working, turn } = queueOf(session)
      return {
        sessionId: session.id,
        cwd: session.cwd,
        settings: session.settings,
        position: session.position,
        working,
        draft: { text: '', reasoning: '', ...turn?.draft },
        calls: [...calls.values()].map(call => ({ ...call })),
        commands: runningCommands.shown,
        approvals: approvals
          .pending(rootOf(session))
          .filter(({ sessionId }) => !session.parent || sessionId === session.id),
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
      return () => {
        following.delete(unfollow)
        unfollow()
      }
    },

    async close() {
      for (const unfollow of following) unfollow()
      overrides.leave(client)
      if (!session.closed && !queueOf(session).working) overrides.dropAbandoned()
    },

    command: ({ line, logged }) =>
      runningCommands.run(logged ? secrets.mask(line) : undefined, async signal => {
        overrides.dropAbandoned()
        const before = session.settings
        try {
          const result = await commands.run({ session, line, signal })
          if (result && logged) logCommand(session, { line, result, secrets })
          if (result?.send) agent.send({ session, actor, content: result.send })
          return result
        } finally {
          overrides.attribute(client, before)
        }
      }),

    stop() {
      runningCommands.stop()
      return agent.stop({ session, actor })
    },

    async send({ content, key, mode }) {
      overrides.dropAbandoned()
      agent.send({ session, actor, content, key, mode })
    },

    withdraw: async ({ key }) => queueOf(session).withdraw(key, actor),
    idle: () => agent.idle(session),
    answer: async ({ id, ...answer }) => approvals.answer({ session, id, answer, actor }),
    reply: async reply => agent.hooks.reply.call(session, reply) === true,
    async configure(changes) {
      const before = session.settings
      await agent.configure({ session, changes, actor })
      overrides.attribute(client, before)
    },
    commands: async () => commands.available?.(session) ?? commands.list(),
    mentions: () => commands.mentions(session),
    transcript: async ({ before, limit }) => session.tail({ before, limit, except: BOOKKEEPING }),
  }
  return client
}

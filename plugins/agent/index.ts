import * as z from 'zod'
import type { HostService } from '../../host/api.ts'
import { definePlugin } from '../../host/plugin.ts'
import { usageError } from '../../lib/errors.ts'
import type { Log } from '../log/api.ts'
import type { ModelChoice, Models } from '../models/api.ts'
import { createAgent, createHooks } from './agent.ts'
import type { Agent, Proposal } from './api.ts'
import { createClient } from './client.ts'
import { Inbox } from './inbox.ts'
import { AGENT, Prompt } from './prompt.ts'
import { describeEnvironment, SYSTEM_PROMPT } from './system-prompt.ts'

export default definePlugin({
  needs: ['store', 'sessions', 'secrets', 'models', 'tools', 'approvals', 'commands'],
  uses: ['log'],
  provides: ['agent', 'client'],
  config: z.strictObject({
    /** Replaces the base of the system prompt. */
    systemPrompt: z.string().default(SYSTEM_PROMPT),
  }),
  setup({ host, store, sessions, secrets, models, tools, approvals, commands, log }, config) {
    const inbox = new Inbox(store, sessions)
    const hooks = createHooks()
    const { agent, queueOf } = createAgent({
      hooks,
      prompt: new Prompt({ base: session => hooks.system.call(config.systemPrompt, session), tools, models }),
      mask: text => secrets.mask(text),
      // Nothing may take effect that is not in the log, so a Host that cannot write to it stops.
      onFault: error => host.exit({ code: 1, error }),
      host,
      inbox,
      sessions,
      models,
      tools,
    })
    agent.addContext({ topic: 'environment', render: describeEnvironment })
    agent.hooks.configure.tap('model', proposal => settleModel(models, proposal))
    warnOfUnseenImages(agent, models)
    relayWarnings(agent, host)
    if (log) logTurns(agent, log)
    host.hooks.stopping.tapPromise('agent', async () => {
      await Promise.all(agent.sessions().map(session => agent.close(session)))
    })
    return { agent, client: createClient({ agent, queueOf, sessions, approvals, commands, inbox, secrets }) }
  },
})

/** A session stores its whole choice of model, so that it keeps it when the defaults change. */
function settleModel(models: Models, { changes, current, withoutModel }: Proposal): void {
  if (withoutModel) return
  const keys = ['connection', 'model', 'effort'] as const
  const wanted = Object.fromEntries(keys.map(key => [key, changes[key] ?? undefined]))
  const kept = Object.fromEntries(keys.map(key => [key, changes[key] === null ? undefined : current[key]]))
  let choice: ModelChoice
  try {
    choice = models.resolve({ wanted, current: kept })
  } catch (error) {
    // A session whose connection or key is gone must still open, since that is where another model is chosen.
    if (current.connection && current.model && ![...keys, 'fallback'].some(key => key in changes)) return
    throw error
  }
  if (keys.some(key => key in changes || choice[key] !== current[key])) {
    Object.assign(changes, choice, { effort: choice.effort ?? null })
  }
  if (changes.fallback) changes.fallback = checkedFallback(models, changes.fallback, choice)
}

/** A fault in one would otherwise show only in the middle of an outage. */
function checkedFallback(models: Models, names: unknown, current: ModelChoice): string[] {
  const { data } = z.array(z.string().trim().min(1)).safeParse(names)
  if (!data) throw usageError('A fallback model is named as CONNECTION/ID.')
  return data.map(name => {
    const { connection, model } = models.resolve({ wanted: { model: name }, current })
    return `${connection}/${model}`
  })
}

function warnOfUnseenImages(agent: Agent, models: Models): void {
  agent.hooks.message.tap('images', (content, { session }) => {
    if (!content.some(({ type }) => type === 'image')) return content
    const choice = models.resolve({ wanted: {}, current: session.settings })
    const text = `${choice.model} is not known to take images, so it is given only the text.`
    if (!models.info(choice).images) session.notify({ text, actor: AGENT })
    return content
  })
}

/** Clients follow sessions, so that is where they hear of the Host's warnings. */
function relayWarnings(agent: Agent, host: HostService): void {
  agent.hooks.open.tap('warnings', session => {
    if (!session.parent) for (const text of host.warnings) session.notify({ text, actor: AGENT })
  })
  host.hooks.warning.tap('agent', text => {
    for (const session of agent.sessions()) if (!session.parent) session.notify({ text, actor: AGENT })
  })
}

function logTurns(agent: Agent, log: Log): void {
  agent.hooks.turnDone.tap('log', ({ reason }, { session, steps }) => {
    log.info({ session: session.id, reason, steps }, 'turn ended')
  })
}

import { randomUUID } from 'node:crypto'
import { ATTENDED } from '../../client/prompts.ts'
import type { AdminContext, Flags } from '../../kit/command-api.ts'
import { textOf } from '../../kit/content.ts'
import { codeOf, DscodeError } from '../../lib/errors.ts'
import type { Outgoing } from '../agent/api.ts'
import type { Hosts } from './api.ts'

type SendFlags = { queue: { type: 'boolean' }; key: { type: 'string' } }

export async function send({ args, positional, services, print }: AdminContext<SendFlags, 'hosts'>): Promise<void> {
  // What follows `--` comes after the two words of the command.
  const { text = [], _: words } = args as typeof args & { text?: string[]; _: string[] }
  const content = [...text, ...words.slice(2)].join(' ')
  if (content.trim() === '') {
    throw new DscodeError('USAGE', { message: 'There is no message to send.', hint: 'Give it after the id.' })
  }
  const message = { key: args.key ?? randomUUID(), mode: args.queue ? 'queue' : 'steer' } as const
  const attempt = (): Promise<string> => deliver(services.hosts, positional('id'), { ...message, content })
  // Its Host may have been just about to end. The key makes a second try safe.
  const sessionId = await attempt().catch(error =>
    ['HOST_GONE', 'SESSION_CLOSED'].includes(codeOf(error) ?? '') ? attempt() : Promise.reject(error),
  )
  print({
    json: { sessionId, ...message },
    text: `${args.queue ? 'Queued' : 'Sent'}. Follow it with: dscode session watch ${sessionId}`,
  })
}

/** Returns the session's whole id. */
async function deliver(hosts: Hosts, sessionId: string, message: Outgoing): Promise<string> {
  // A running session keeps its own way with approvals. In one that starts here, they wait for a client.
  const session = (await hosts.join({ sessionId })) ?? (await hosts.open({ sessionId, ...ATTENDED }))
  await session.send(message).finally(() => session.close())
  return session.sessionId
}

export async function stop({ positional, services, print }: AdminContext<Flags, 'hosts' | 'sessions'>): Promise<void> {
  const { id: sessionId } = services.sessions.find(positional('id'))
  const session = await services.hosts.join({ sessionId })
  const wasWorking = (await session?.snapshot())?.working ?? false
  const unsent = ((await session?.stop()) ?? []).map(({ content }) => textOf(content))
  await session?.close()
  const lines = [wasWorking ? 'Stopped.' : 'No turn was running.', ...unsent.map(text => `Not sent: ${text}`)]
  print({ json: { sessionId, stopped: wasWorking, unsent }, text: lines.join('\n') })
}

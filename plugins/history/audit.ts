import type { SessionLog } from '../sessions/api.ts'
import type { Context } from './admin.ts'
import { atifOf } from './atif/trajectory.ts'
import { eventAsMarkdown, heading } from './markdown.ts'

export function verify({ services, positional, print }: Context<'sessions'>, kept: { head?: string }): number {
  const { id } = services.sessions.find(positional('id'))
  const { events, head, fault } = services.sessions.verify(id)
  const rewritten = !fault && kept.head !== undefined && !hasHash(services.sessions.log(id), kept.head)
  const ok = !fault && !rewritten
  let verdict = `All ${events} events are intact.`
  if (fault) verdict = `Event ${fault.seq} is ${fault.problem}. The ${events} before it are intact.`
  if (rewritten) verdict = `No event has the hash ${kept.head}: the log was rewritten or cut short since.`
  print({ json: { id, ok, events, head, fault, rewritten }, text: `${verdict}\nHead: ${head}` })
  return ok ? 0 : 1
}

function hasHash(log: SessionLog, wanted: string): boolean {
  for (const { hash } of log.events()) if (hash === wanted.trim().toLowerCase()) return true
  return false
}

export async function exportRecord(
  { services, positional, host }: Context<'history' | 'sessions'>,
  { format = 'jsonl' }: { format?: 'jsonl' | 'markdown' | 'atif' },
): Promise<void> {
  const session = await services.history.get(positional('id'))
  if (format === 'atif') return void host.stdout.write(await atifOf(services, session.id))
  if (format === 'markdown') host.stdout.write(heading(session))
  for (const event of services.sessions.log(session.id).events()) {
    host.stdout.write(format === 'jsonl' ? `${JSON.stringify(event)}\n` : eventAsMarkdown(event))
  }
}

import type { HostService } from '../../host/api.ts'
import { dollars } from '../../lib/dollars.ts'
import { withCommas } from '../../lib/words.ts'
import type { Agent, SessionFacts } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'

export function status({ agent, host }: { agent: Agent; host: HostService }, session: Session): string {
  const { connection, model, effort, approveAll } = session.settings
  const { title, permission, context, usage } = agent.facts(session)
  const failed = host.rows.filter(({ state }) => state === 'failed')
  const lines = {
    Session: session.id,
    Title: title,
    Folder: session.cwd,
    Model: `${connection}/${model}${effort ? ` (${effort})` : ''}`,
    Permission: [permission, approveAll && 'every approval is given'].filter(Boolean).join(', '),
    Context: context && `${withCommas(context.used)}${context.limit ? ` of ${withCommas(context.limit)}` : ''} tokens`,
    Used: usage && describeUsage(usage),
    Host: `pid ${process.pid}, ${agent.turn(session) ? 'working' : 'idle'}`,
    Failed: failed.map(({ id }) => id).join(', '),
  }
  return Object.entries(lines)
    .flatMap(([label, value]) => (value ? `${`${label}:`.padEnd(12)}${value}` : []))
    .join('\n')
}

function describeUsage({ inputTokens, cachedTokens, outputTokens, cost }: NonNullable<SessionFacts['usage']>): string {
  const price = cost === null ? 'cost unknown' : dollars(cost)
  return `${withCommas(inputTokens)} tokens in (${withCommas(cachedTokens)} cached), ${withCommas(outputTokens)} out, ${price}`
}

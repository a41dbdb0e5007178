import { counted } from '../../lib/words.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { AgentDependencies } from './dependencies.ts'
import { netChanges } from './plan.ts'
import { Snapshots } from './snapshots.ts'
import { findTurn } from './turns.ts'

export async function diffCommand(
  deps: AgentDependencies,
  { session, args, signal }: CommandContext,
): Promise<CommandResult> {
  const turn = args ? findTurn(session, args) : undefined
  const snapshots = new Snapshots(deps, session, signal)
  const net = await netChanges(snapshots, session, { after: turn?.start ?? 0, before: turn?.end })
  const changes = net.changes.filter(({ before, after, isOwn }) => isOwn && before !== after)
  const text = [
    `${turn ? `Turn ${turn.number}` : 'This session'} changed ${counted(changes.length, 'file')}.`,
    ...(deps.agent.turn(session) ? ['The running turn is counted once it ends.'] : []),
    ...net.warnings,
  ].join('\n')
  return changes.length > 0 ? { text, diff: await snapshots.diff(changes) } : { text }
}

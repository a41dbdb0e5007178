import { type Change, unpack } from '../../kit/git-trees.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import type { Agent } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import type { NewEvent, Transaction } from '../transactions/api.ts'
import { ACTOR } from './dependencies.ts'
import type { Snapshots } from './snapshots.ts'
import { list } from './wording.ts'

export interface Restoring {
  session: Session
  snapshots: Snapshots
  transaction: Transaction
}

/** Changes the files and logs the way back, or does neither. */
export async function restoreFiles(
  { session, snapshots, transaction, changes: planned }: Restoring & { changes: Change[] },
  event: NewEvent,
): Promise<void> {
  const { root, git } = snapshots
  await snapshots.inScratch(async scratch => {
    const trees = await snapshots.treesOf(planned)
    await snapshots.keep(trees)
    const changes = await unpack(git, { changes: planned, root, scratch })
    const events: NewEvent[] = [event, { type: 'files.snapshot', actor: ACTOR, data: { ...trees, root, except: [] } }]
    try {
      transaction.commit({ what: 'a rewind', changes, tidyBelow: root, record: { session, events } })
    } catch (cause) {
      throw new DscodeError('REWIND_INCOMPLETE', {
        message: `The files could not be restored. ${messageOf(cause)}`,
        cause,
      })
    }
  })
}

export function tellOfRestored(agent: Agent, session: Session, paths: string[]): void {
  const text = `The user put these files back to an earlier state. Read them again before relying on them:${list(paths)}`
  agent.tell({ session, topic: 'rewind', text, actor: ACTOR })
}

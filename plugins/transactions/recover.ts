import { readdirSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { HostService, Services } from '../../host/api.ts'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import type { Sessions } from '../sessions/api.ts'
import { type Entry, Journal, type JournalPlace, type State } from './journal.ts'
import { finish, rollBack } from './settle.ts'

type Dependencies = Pick<Services, 'store' | 'sessions'> & { host: HostService }

/** Ends each transaction whose Host has died. */
export function recover(place: JournalPlace, deps: Dependencies): void {
  for (const name of readdirSync(place.folder)) {
    if (deps.store.isHostAlive(Journal.hostOf(name))) continue
    const journal = new Journal(place)
    try {
      // Of several Hosts that start at once, only one gets it.
      renameSync(join(place.folder, name), journal.folder)
      end(journal, deps)
    } catch (error) {
      if (codeOf(error) === 'ENOENT') continue
      deps.host.warn(`A change of files that was cut short cannot be ended: ${journal.folder} (${messageOf(error)}).`)
    }
  }
}

function end(journal: Journal, { host, sessions }: Dependencies): void {
  const entry = journal.read()
  if (!entry) journal.remove()
  else if (entry.state === 'done' || isProven(entry, sessions)) finish(journal, entry)
  else takeBack(journal, entry, host)
}

function takeBack(journal: Journal, entry: Entry & { state: State }, host: HostService): void {
  const { isSettled, notes } = rollBack(journal, { ...entry, isLate: true }, host.home)
  const place = entry.tidyBelow ?? dirname(entry.steps[0]?.path ?? '')
  const state = isSettled ? 'It has been taken back.' : 'It could not all be taken back. The next start tries again.'
  host.warn(shownName([`dscode was stopped during ${entry.what} in ${place}.`, state, ...notes].join(' ')))
}

function isProven({ proof }: Entry, sessions: Sessions): boolean {
  return (
    proof !== undefined &&
    sessions.log(proof.sessionId).last({ type: proof.type, before: proof.seq + 1 })?.seq === proof.seq
  )
}

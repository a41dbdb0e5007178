import { textOf } from '../../kit/content.ts'
import { droppedStretches, isRewoundAfter } from '../../kit/remaining.ts'
import { usageError } from '../../lib/errors.ts'
import type { Store } from '../store/api.ts'
import { inSlices } from './slices.ts'
import { type Dependencies, set } from './tables.ts'

const MAX_QUERY_LENGTH = 1000
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu

/** Where a script has no spaces, each character becomes a token. A word of any length is then a phrase of them. */
function tokenised(text: string): string {
  return text.normalize('NFKC').replace(UNSPACED, ' $& ')
}

const folded = (text: string): string => text.normalize('NFKC').toLowerCase()

/** The ids of the sessions that have every word of the query, in their title or in any of their messages. */
export async function search(deps: Dependencies, query: string): Promise<string[]> {
  const { store } = deps
  if (query.length > MAX_QUERY_LENGTH) {
    throw usageError(`A search takes at most ${MAX_QUERY_LENGTH} characters.`)
  }
  await catchUp(deps)
  const inMessages = store.sql<string>(
    'SELECT DISTINCT session_id FROM history_words(?) JOIN history_texts ON id = history_words.rowid',
  )
  let candidates = store.sql<{ id: string; title: string }>('SELECT session_id AS id, title FROM history').all()
  for (const word of new Set(folded(query).match(/[^\s\0"“”]+/g) ?? [query])) {
    // Quoted, so that nothing typed is taken for the index's own syntax.
    const said = new Set(inMessages.pluck().all(`"${tokenised(word).replace(/["\0]/g, ' ')}" *`))
    candidates = candidates.filter(({ id, title }) => said.has(id) || folded(title).includes(word))
  }
  return candidates.map(({ id }) => id)
}

/** Indexing waits for a search, so that it costs a turn nothing. */
async function catchUp(deps: Dependencies): Promise<void> {
  const { store, sessions } = deps
  const indexed = new Map(store.sql<[string, number]>('SELECT session_id, indexed_to FROM history').raw().all())
  const rows = sessions.list({ topLevel: true }).flatMap(({ id, position }) => {
    const done = indexed.get(id) ?? 0
    return position > done ? { id, done } : []
  })
  for (const { id, done } of rows) if (done > 0 && isRewoundAfter(sessions.log(id), done)) await unindex(store, id)
  function* indexAll(): Generator<void> {
    for (const { id } of rows) {
      do yield
      while (indexMore(deps, id))
    }
  }
  if (rows.length > 0) await inSlices(store, indexAll())
}

/** Erasing a word in place costs ten times as much as indexing it. From here on, a rewrite of the index is quicker. */
const REWRITE_FROM = { bytes: 200_000, shareOfIndex: 0.02 }
const PAGES_AT_ONCE = 50
const EVENTS_AT_ONCE = 100

/** False once nothing is left. It reads its position anew each time, as another process may be indexing too. */
function indexMore({ store, sessions }: Dependencies, id: string): boolean {
  const [session] = sessions.list({ ids: [id] })
  if (!session) return false
  const done = store.sql<number>('SELECT indexed_to FROM history WHERE session_id = ?').pluck().get(id) ?? 0
  const end = Math.min(done + EVENTS_AT_ONCE, session.position)
  const log = sessions.log(id)
  const dropped = droppedStretches(log)
  const texts = [...log.events({ after: done, before: end + 1, types: ['user', 'assistant'] })]
    .filter(({ seq }) => !dropped.some(({ from, to }) => from <= seq && seq <= to))
    .map(({ data }) => textOf(data.content ?? []))
  const text = tokenised(texts.join('\n'))
  if (text.trim()) {
    const { lastInsertRowid } = store.sql('INSERT INTO history_texts (session_id, text) VALUES (?, ?)').run(id, text)
    store.sql('INSERT INTO history_words (rowid, text) VALUES (?, ?)').run(lastInsertRowid, text)
  }
  set(store, id, 'indexed_to', end)
  return end < session.position
}

/** Erasing words is slow, so it is done in slices ahead of a deletion. If that then fails, a search puts them back. */
export async function unindex(store: Store, id: string): Promise<void> {
  const removeOne = store.sql(
    'DELETE FROM history_texts WHERE id = (SELECT min(id) FROM history_texts WHERE session_id = ?)',
  )
  const command = store.sql('INSERT INTO history_words (history_words, rank) VALUES (?, CAST(? AS INTEGER))')
  const isLarge = isWorthRewriting(store, id)
  function removeNext(): boolean {
    // Turned back on within the transaction, so that no other deletion ever finds it off.
    if (isLarge) command.run('secure-delete', 0)
    const { changes } = removeOne.run(id)
    if (isLarge) command.run('secure-delete', 1)
    return changes > 0
  }
  /** A negative count begins a merge of the whole index, and a positive one goes on with it. */
  function merge(pages: number): boolean {
    const changes = store.sql<number>('SELECT total_changes()').pluck()
    const before = changes.get() ?? 0
    command.run('merge', pages)
    return (changes.get() ?? 0) - before > 1
  }
  function* removeAll(): Generator<void> {
    set(store, id, 'indexed_to', 0)
    while (removeNext()) yield
    if (isLarge) for (let pages = -PAGES_AT_ONCE; merge(pages); pages = PAGES_AT_ONCE) yield
  }
  await inSlices(store, removeAll())
}

function isWorthRewriting(store: Store, id: string): boolean {
  const bytes = (where: string, ...values: string[]): number =>
    store
      .sql<number>(`SELECT total(octet_length(text)) FROM history_texts ${where}`)
      .pluck()
      .get(...values) ?? 0
  const own = bytes('WHERE session_id = ?', id)
  return own >= REWRITE_FROM.bytes && own >= bytes('') * REWRITE_FROM.shareOfIndex
}

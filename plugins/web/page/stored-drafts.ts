// Each tab stores its own draft of a session, so that no tab overwrites another's. The text is in localStorage, which is
// written at once and so outlasts any reload. The files are too large for that, and are in IndexedDB.
import { delMany, get, keys, set } from 'idb-keyval'

export interface Upload {
  id: string
  name: string
  base64: string
}

export interface Contents {
  text: string
  fileIds: string[]
}

/** A message of which the page has yet to hear. */
export interface Unsettled {
  /** It was sent, and may have arrived. */
  sent?: Contents
  /** A stop may have withdrawn it. */
  isRecalled?: boolean
}

export interface StoredDraft extends Contents {
  /** By the messages' keys. */
  unsettled: [string, Unsettled][]
}

/** Begins with the time, so that the keys of later tabs sort last. Its lock is held for as long as the page lives. */
const OWNER = `${Date.now()}-${crypto.randomUUID()}`
void navigator.locks.request(OWNER, () => new Promise(() => {}))

const fileListKey = (key: string): string => `files:${key}`
const unsettledKey = (key: string): string => `unsettled:${key}`
const fileIdsOf = (key: string): string[] => localStorage.getItem(fileListKey(key))?.split(' ') ?? []

/** `draft:SESSION:OWNER`. Those of release 0.1.0 have no owner. */
function draftKeys(session?: string): string[] {
  const all = Object.keys(localStorage).filter(key => key.startsWith('draft:'))
  return all.filter(key => session === undefined || key.split(':')[1] === session).sort()
}

function remove(key: string): void {
  localStorage.removeItem(key)
  localStorage.removeItem(fileListKey(key))
  localStorage.removeItem(unsettledKey(key))
}

export function sessionsWithDrafts(): string[] {
  return [...new Set(draftKeys().flatMap(key => key.split(':')[1] ?? []))]
}

export function storeDraft(session: string, { text, fileIds, unsettled }: StoredDraft): void {
  const key = `draft:${session}:${OWNER}`
  if (text || fileIds.length > 0 || unsettled.length > 0) localStorage.setItem(key, text)
  else localStorage.removeItem(key)
  if (fileIds.length > 0) localStorage.setItem(fileListKey(key), fileIds.join(' '))
  else localStorage.removeItem(fileListKey(key))
  if (unsettled.length > 0) localStorage.setItem(unsettledKey(key), JSON.stringify(unsettled))
  else localStorage.removeItem(unsettledKey(key))
  sessionStorage.setItem(`draft:${session}`, key)
}

/**
 * What this tab had before a reload, or else the latest tab's draft. If its owner has gone, `keep` must store it as this
 * tab's own. A tab that is still open keeps its draft, whatever this one goes on to do with it.
 */
export function adoptDraft(session: string, keep: () => boolean): StoredDraft {
  const stored = draftKeys(session)
  const key = stored.find(key => key === sessionStorage.getItem(`draft:${session}`)) ?? stored.at(-1)
  if (!key) return { text: '', fileIds: [], unsettled: [] }
  void navigator.locks.request(key.split(':')[2] ?? key, { ifAvailable: true }, isFree => {
    if (isFree && keep()) remove(key)
  })
  const unsettled = JSON.parse(localStorage.getItem(unsettledKey(key)) ?? '[]')
  return { text: localStorage.getItem(key) ?? '', fileIds: fileIdsOf(key), unsettled }
}

/** Removes every tab's draft of a session, or only those that say just what was sent. */
export function dropDrafts(session: string, sent?: Contents): void {
  for (const key of draftKeys(session)) {
    const wasSent = localStorage.getItem(key) === sent?.text && String(fileIdsOf(key)) === String(sent.fileIds)
    if (!sent || (wasSent && !key.endsWith(OWNER))) remove(key)
  }
  // They only take room, and the next time will do.
  removeUnusedFiles().catch(() => {})
}

export function storeFile(file: Upload): Promise<void> {
  return set(file.id, file)
}

export function storedFile(id: string): Promise<Upload | undefined> {
  return get(id)
}

async function removeUnusedFiles(): Promise<void> {
  const stored = await keys<string>()
  const used = new Set(draftKeys().flatMap(fileIdsOf))
  await delMany(stored.filter(id => !used.has(id)))
}

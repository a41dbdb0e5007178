import { signal } from '@preact/signals'
import { describeMessage } from '../../../../client/transcript.ts'
import { messageOf } from '../../../../lib/errors.ts'
import type { InputPart } from '../../../models/api.ts'
import type { Fate } from '../../server/stored.ts'
import { call } from '../client.ts'
import { notify } from '../state.ts'
import {
  adoptDraft,
  type Contents,
  dropDrafts,
  storeDraft,
  storedFile,
  storeFile,
  type Unsettled,
  type Upload,
} from '../stored-drafts.ts'

/** The limit for an image. Text has a lower one, which the server checks. */
const MAX_FILE_BYTES = 3_750_000
/** In base64 this still fits, with a long text, into the largest request that the server takes. */
const MAX_TOTAL_BYTES = 23_000_000

interface Message {
  text: string
  files: Upload[]
}

const drafts = new Map<string, Draft>()

/** One for each session, so that what comes back while another page is shown has somewhere to go. */
export function draftOf(session: string): Draft {
  const draft = drafts.get(session) ?? new Draft(session)
  drafts.set(session, draft)
  return draft
}

/**
 * What a session's composer holds in this tab. Any reply can be lost, so a message on its way to or from the session is
 * stored with the draft, until the session's log says what became of it.
 */
export class Draft {
  readonly text = signal('')
  readonly files = signal<Upload[]>([])
  readonly #session: string
  readonly #unsettled: Map<string, Unsettled>
  /** Out of the composer, but still in the stored draft. */
  readonly #sending = new Set<Message & { key?: string }>()
  /** Stored files that have not been read yet. */
  #awaited: string[]
  #reading: Promise<unknown>

  constructor(session: string) {
    const { text, fileIds, unsettled } = adoptDraft(session, () => this.#store())
    this.#session = session
    this.text.value = text
    this.#unsettled = new Map(unsettled)
    this.#awaited = fileIds
    this.#reading = this.#readStored()
  }

  setText(text: string): void {
    this.text.value = text
    this.#store()
  }

  /** Takes every file that it can, and then throws with the reasons for the others. */
  async attach(chosen: File[]): Promise<void> {
    const reading = Promise.allSettled(chosen.map(read))
    this.#reading = Promise.all([this.#reading, reading])
    const results = await reading
    const files = results.flatMap(result => (result.status === 'fulfilled' ? result.value : []))
    this.#add(files)
    const problems = results.flatMap(result => (result.status === 'rejected' ? messageOf(result.reason) : []))
    if (problems.length > 0) throw new Error(problems.join('\n'))
  }

  detach(file: Upload): void {
    this.files.value = this.files.value.filter(other => other !== file)
    this.#store()
  }

  /** Takes the text out while `run` runs. A command has no key, so one that came back after a reload could run twice. */
  async runAsCommand(run: () => Promise<void>): Promise<void> {
    const text = this.text.value
    this.setText('')
    try {
      await run()
    } catch (error) {
      this.restore({ text, files: [] })
      throw error
    }
    dropDrafts(this.#session, { text, fileIds: [] })
  }

  /** Empties the composer while `deliver` runs, and fills it again if that fails. */
  async send(deliver: (message: Message & { key: string }) => Promise<void>): Promise<void> {
    const message: Message & { key?: string } = { text: this.text.value, files: [] }
    this.#sending.add(message)
    this.setText('')
    await this.#reading
    message.files = this.files.value
    this.files.value = []
    const sent = contentsOf(message)
    const key = this.#keyFor(sent)
    message.key = key
    this.#mark(key, { sent })
    try {
      requireTotalSize(message.files)
      await deliver({ ...message, key })
      this.#sending.delete(message)
      this.#mark(key, { sent: undefined })
      dropDrafts(this.#session, sent)
    } catch (error) {
      this.#sending.delete(message)
      this.restore(message)
      throw error
    } finally {
      void this.settle()
    }
  }

  /** These messages, and those on their way, return to the composer if they turn out to be withdrawn. */
  recall(keys: string[]): void {
    for (const key of [...keys, ...this.#unsettled.keys()]) this.#mark(key, { isRecalled: true })
  }

  /** Asks what became of the unsettled messages. If there is no answer, the next connection asks again. */
  async settle(): Promise<void> {
    const keys = [...this.#unsettled.keys()].filter(key => !this.#isSending(key))
    const fates = keys.length > 0 && (await call('session.fates', { id: this.#session, keys }).catch(() => undefined))
    if (!fates) return
    const heard = fates.map(fate => ({ ...fate, back: fate.state === 'withdrawn' ? asTyped(fate.content) : undefined }))
    // Their files are stored before their marks go, so that a reload finds one or the other.
    await Promise.allSettled([this.#reading, ...heard.flatMap(({ back }) => back?.files.map(storeFile) ?? [])])
    for (const fate of heard.toReversed()) this.#take(fate, fate.back)
    for (const key of keys.filter(key => !this.#isSending(key) && !fates.some(fate => fate.key === key))) {
      const { sent } = this.#unsettled.get(key) ?? {}
      if (!sent || !this.#holds(sent)) this.#mark(key, { sent: undefined, isRecalled: false })
    }
  }

  /** Puts a message back, ahead of what was typed since. */
  restore({ text, files }: Message): void {
    this.text.value = [text, this.text.value].filter(Boolean).join('\n')
    this.#add(files)
  }

  #take(fate: Fate, back: Message | undefined): void {
    const { sent, isRecalled } = this.#unsettled.get(fate.key) ?? {}
    if ((!sent && !isRecalled) || this.#isSending(fate.key)) return
    if (sent && this.#holds(sent)) {
      this.text.value = `\n${this.text.value}\n`.replace(`\n${sent.text}\n`, '\n').slice(1, -1)
      this.files.value = this.files.value.filter(({ id }) => !sent.fileIds.includes(id))
      if (!back) notify('Your message had arrived.')
    }
    if (back) this.restore(back)
    this.#mark(fate.key, { sent: undefined, isRecalled: isRecalled && fate.state === 'waiting' })
  }

  /** The very same message goes again under its key, so that it is applied once. */
  #keyFor(message: Contents): string {
    const same = [...this.#unsettled].find(
      ([key, { sent }]) => !this.#isSending(key) && JSON.stringify(sent) === JSON.stringify(message),
    )
    return same?.[0] ?? crypto.randomUUID()
  }

  #isSending(key: string): boolean {
    return [...this.#sending].some(message => message.key === key)
  }

  /** The composer has it, unchanged. */
  #holds({ text, fileIds }: Contents): boolean {
    const hasFiles = fileIds.every(id => this.files.value.some(file => file.id === id))
    return hasFiles && `\n${this.text.value}\n`.includes(`\n${text}\n`)
  }

  #mark(key: string, change: Unsettled): void {
    const marks = { ...this.#unsettled.get(key), ...change }
    if (marks.sent || marks.isRecalled) this.#unsettled.set(key, marks)
    else this.#unsettled.delete(key)
    this.#store()
  }

  #add(files: Upload[]): void {
    this.files.value = [...this.files.value, ...files]
    this.#store()
    for (const file of files) storeFile(file).catch(warnOfNoRoom)
  }

  async #readStored(): Promise<void> {
    const found = await Promise.all(this.#awaited.map(id => storedFile(id).catch(() => undefined)))
    this.#awaited = []
    this.files.value = [...found.filter(file => file !== undefined), ...this.files.value]
    if (found.includes(undefined)) notify('The browser did not keep all files of this draft. Attach them again.', true)
  }

  /** False if there is no room. */
  #store(): boolean {
    const all = [...this.#sending, { text: this.text.value, files: this.files.value }].map(contentsOf)
    try {
      storeDraft(this.#session, {
        text: all.flatMap(({ text }) => text || []).join('\n'),
        fileIds: [...this.#awaited, ...all.flatMap(({ fileIds }) => fileIds)],
        unsettled: [...this.#unsettled],
      })
      return true
    } catch {
      warnOfNoRoom()
      return false
    }
  }
}

function contentsOf({ text, files }: Message): Contents {
  return { text, fileIds: files.map(({ id }) => id) }
}

function requireTotalSize(files: Upload[]): void {
  const bytes = files.reduce((sum, { base64 }) => sum + (base64.length * 3) / 4, 0)
  if (bytes <= MAX_TOTAL_BYTES) return
  const sizes = `${Math.ceil(bytes / 1e5) / 10} MB, where a message may have ${MAX_TOTAL_BYTES / 1e6} MB`
  throw new Error(`The attachments are too large together: ${sizes}. Remove some, and send them in another message.`)
}

function warnOfNoRoom(): void {
  notify('The browser has no room to store this draft, so a reload would lose it.', true)
}

/** A sent message as it was in the composer. What its `@` words attached is left out: they will attach it again. */
function asTyped(content: InputPart[]): Message {
  return { text: describeMessage(content).text, files: filesIn(content) }
}

export function filesIn(parts: InputPart[]): Upload[] {
  return parts.flatMap(part => {
    if (part.upload === undefined) return []
    return {
      id: crypto.randomUUID(),
      name: part.upload,
      base64: part.type === 'image' ? part.data : bytesOf(part.text),
    }
  })
}

/** In base64, of the text between the tags of `attachedFile`. */
function bytesOf(tagged: string): string {
  const text = tagged.slice(tagged.indexOf('">\n') + 3, tagged.lastIndexOf('\n'))
  return btoa(Array.from(new TextEncoder().encode(text), byte => String.fromCharCode(byte)).join(''))
}

async function read(file: File): Promise<Upload> {
  const { name, size } = file
  if (size > MAX_FILE_BYTES) throw new Error(`${name} is over ${MAX_FILE_BYTES / 1e6} MB, the limit for an attachment.`)
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () =>
      resolve({ id: crypto.randomUUID(), name, base64: String(reader.result).split('base64,')[1] ?? '' })
    reader.onerror = () => reject(new Error(`${name} cannot be read. Only files can be attached, not folders.`))
    reader.readAsDataURL(file)
  })
}

import { signal } from '@preact/signals'
import { describeMessage } from '../../../../client/transcript.ts'
import { messageOf } from '../../../../lib/errors.ts'
import type { InputPart } from '../../../models/api.ts'
import { notify } from '../state.ts'
import { adoptDraft, dropDrafts, storeDraft, storedFile, storeFile, type Upload } from '../stored-drafts.ts'

/** The limit for an image. Text has a lower one, which the server checks. */
const MAX_FILE_BYTES = 3_750_000

export interface Message {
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

/** What a session's composer holds in this tab. */
export class Draft {
  readonly text = signal('')
  readonly files = signal<Upload[]>([])
  readonly #session: string
  /** Stored files that have not been read yet. */
  #awaited: string[]
  #reading: Promise<unknown>

  constructor(session: string) {
    const { text, fileIds } = adoptDraft(session, () => this.#store())
    this.#session = session
    this.text.value = text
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

  /** Empties the draft while `deliver` runs, and fills it again if that fails. */
  async send(deliver: (message: Message) => Promise<void>, { withFiles }: { withFiles: boolean }): Promise<void> {
    const text = this.text.value
    this.setText('')
    await this.#reading
    const files = withFiles ? this.files.value : []
    for (const file of files) this.detach(file)
    try {
      await deliver({ text, files })
    } catch (error) {
      this.restore({ text, files })
      throw error
    }
    dropDrafts(this.#session, { text, fileIds: files.map(({ id }) => id) })
  }

  /** Puts a message back, ahead of what was typed since. */
  restore({ text, files }: Message): void {
    this.text.value = [text, this.text.value].filter(Boolean).join('\n')
    this.#add(files)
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
    try {
      storeDraft(this.#session, this.text.value, [...this.#awaited, ...this.files.value.map(({ id }) => id)])
      return true
    } catch {
      warnOfNoRoom()
      return false
    }
  }
}

function warnOfNoRoom(): void {
  notify('The browser has no room to store this draft, so a reload would lose it.', true)
}

/** A sent message as it was in the composer. What its `@` words attached is left out: they will attach it again. */
export function asTyped(content: InputPart[]): Message {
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

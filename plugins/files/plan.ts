import { readlinkSync } from 'node:fs'
import { messageOf } from '../../lib/errors.ts'
import type { FileFormat } from '../documents/api.ts'
import type { Session } from '../sessions/api.ts'
import type { SeenFile } from './api.ts'
import { type Change, readBytes } from './disk.ts'
import { binaryRefusal, type Decoded, decode, encode, requireEncodable } from './encoding.ts'
import { endsLinesWithCr, withCr } from './lines.ts'
import { formatOf, missing, requireRegular, statIfPresent, type Target } from './paths.ts'
import { hashOf, lastSeen } from './seen.ts'
import { refusal } from './wording.ts'

/** How much the model knows of what a file holds. `stale`: it has changed since the model saw it. */
type Knowledge = 'whole' | 'part' | 'stale' | 'none'

interface Draft extends Change {
  knowledge: Knowledge
  seen?: SeenFile
  isLink: boolean
  /** Its mode on disk. */
  ownMode?: number
}

interface Options {
  session: Session
  formats: FileFormat[]
  maxEditBytes: number
  /** Takes every file as known: a read in the same reply may still be running while the change is described. */
  isPreview?: boolean
}

/** Works out changes in memory, each on top of those before, and refuses any that would lose unseen content. */
export class Plan {
  /** What else the model should know about the changes. */
  readonly notes: string[] = []
  readonly maxBytes: number
  readonly #session: Session
  readonly #formats: FileFormat[]
  readonly #isPreview: boolean
  readonly #drafts = new Map<string, Draft>()

  constructor({ session, formats, maxEditBytes, isPreview = false }: Options) {
    this.#isPreview = isPreview
    this.#session = session
    this.#formats = formats
    this.maxBytes = maxEditBytes
  }

  get changes(): Change[] {
    return [...this.#drafts.values()].filter(({ before, after }) =>
      before && after ? !before.equals(after) : before !== after,
    )
  }

  /** What the model will know once the changes are made. An edit does not make it know the rest of a file. */
  get seen(): SeenFile[] {
    return [...this.#drafts.values()].flatMap(({ path, after, knowledge }) => {
      if (!after || knowledge === 'none' || knowledge === 'stale') return []
      return [{ path, hash: hashOf(after), unread: knowledge === 'part' ? { line: 1, column: 1 } : undefined }]
    })
  }

  isEmpty(target: Target): boolean {
    return !this.#draft(target).after?.length
  }

  /** Sets a file's whole text, in the encoding and line endings that it already has. */
  write(target: Target, given: string): void {
    const draft = this.#draft(target)
    const file = draft.after ? textIn(draft, draft.after) : { text: '', encoding: 'utf-8' as const, hasMark: false }
    requireEncodable(given, file.encoding)
    const content = this.#inFormat(target, file.text, () => given)
    const keepsCrlf = file.text.includes('\r\n') && !/(?<!\r)\n/.test(file.text) && !content.includes('\r')
    const bytes = encode({ ...file, text: keepsCrlf ? content.replaceAll('\n', '\r\n') : content })
    if (!draft.after?.equals(bytes)) requireKnown(draft)
    if (keepsCrlf) this.notes.push(`${target.name} keeps its CRLF line endings.`)
    Object.assign(draft, { after: bytes, knowledge: 'whole' })
  }

  /**
   * Changes part of a file. `given` is all the text that the model supplied. If the file is stale, only an exact match
   * shows that the span is still as the model knows it.
   */
  update(target: Target, given: string, change: (file: Decoded, options: { exactOnly: boolean }) => string): void {
    const draft = this.#draft(target)
    if (!draft.after) throw missing(target)
    if (draft.isLink) throw unmovableLink(target)
    const file = textIn(draft, draft.after)
    const isStale = draft.knowledge === 'stale'
    try {
      requireEncodable(given, file.encoding)
      const text = this.#inFormat(target, file.text, shown => change({ ...file, text: shown }, { exactOnly: isStale }))
      draft.after = encode({ ...file, text: endsLinesWithCr(file.text) ? withCr(text) : text })
    } catch (error) {
      throw refusal(
        `Cannot change ${target.name}${isStale ? ', which has changed since you read it' : ''}:`,
        messageOf(error),
      )
    }
    if (isStale) this.notes.push(`${target.name} has other changes since you read it; they were kept.`)
  }

  delete(target: Target): void {
    const draft = this.#draft(target)
    if (!draft.after) throw missing(target)
    if (draft.knowledge === 'stale') throw stale(target)
    draft.after = undefined
  }

  move(from: Target, to: Target): void {
    if (from.path === to.path) return
    const destination = this.#draft(to)
    const source = this.#draft(from)
    if (!source.after) throw missing(from)
    if (source.isLink) throw unmovableLink(from)
    requireKnown(destination)
    Object.assign(destination, {
      after: source.after,
      mode: source.mode ?? source.ownMode,
      knowledge: source.knowledge,
    })
    source.after = undefined
  }

  /** A change is made to the text that the model is shown, which for a notebook is not the file's own. */
  #inFormat(target: Target, content: string, change: (text: string) => string): string {
    return formatOf(target, this.#formats)?.update?.(content, { change, notes: this.notes }) ?? change(content)
  }

  #draft(target: Target): Draft {
    const draft = this.#drafts.get(target.path) ?? this.#load(target)
    this.#drafts.set(target.path, draft)
    return draft
  }

  #load(target: Target): Draft {
    const stats = statIfPresent(target.path)
    if (!stats) return { ...target, knowledge: 'none', isLink: false }
    if (stats.isSymbolicLink()) {
      const link = readlinkSync(target.path, 'buffer')
      return { ...target, before: link, after: link, knowledge: 'none', isLink: true }
    }
    requireRegular(target, stats)
    if (stats.size > this.maxBytes) {
      throw refusal(
        `${target.name} is over this tool's limit of ${this.maxBytes / 2 ** 20} MB.`,
        'Use a shell command.',
      )
    }
    const bytes = readBytes(target.path)
    const draft = { ...target, before: bytes, after: bytes, isLink: false, ownMode: stats.mode }
    if (this.#isPreview) return { ...draft, knowledge: 'whole' }
    const seen = lastSeen(this.#session, target.path)
    const knowledge = !seen ? 'none' : seen.hash !== hashOf(bytes) ? 'stale' : seen.unread ? 'part' : 'whole'
    return { ...draft, knowledge, seen }
  }
}

function textIn({ name }: Target, bytes: Buffer): Decoded {
  const file = decode(bytes)
  if (!file) throw binaryRefusal(name)
  return file
}

/** Replacing a file's whole content is safe only if the model has seen all that is there. */
function requireKnown(draft: Draft): void {
  const { name, after, knowledge, seen } = draft
  if (!after || knowledge === 'whole') return
  if (knowledge === 'stale') throw stale(draft)
  if (after.length === 0) return
  if (!seen?.unread) throw refusal(`${name} already exists, and you have not read it.`, 'Read it first, or use edit.')
  const { line, column } = seen.unread
  const position = column > 1 ? `offset=${line} column=${column}` : `offset=${line}`
  throw refusal(`You have read only part of ${name}.`, `Read the rest, from ${position}, or use edit.`)
}

function stale({ name }: Target): Error {
  return refusal(`${name} has changed since you read it.`, 'Read it again, and keep those changes.')
}

function unmovableLink({ name }: Target): Error {
  return refusal(`${name} is a symbolic link.`, 'Move it with a shell command.')
}

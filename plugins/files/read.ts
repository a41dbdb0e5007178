import { createHash, type Hash } from 'node:crypto'
import { closeSync, readdirSync, readFileSync, readSync, read as readWithCallback } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { imageType, requireImageSize } from '../../kit/image.ts'
import { inFolder, openToRead } from '../../lib/pinned.ts'
import type { Session } from '../sessions/api.ts'
import type { ToolContext, ToolResult } from '../tools/api.ts'
import type { Position, SeenFile } from './api.ts'
import { readBytes } from './disk.ts'
import { binaryRefusal, isBinary, markedEncoding } from './encoding.ts'
import { Page } from './page.ts'
import type { Implementation, ReadArgs, Setup } from './parameters.ts'
import { formatOf, locate, missing, requireAllowed, requireRegular, statIfPresent, type Target } from './paths.ts'
import { lastSeen, recordSeen } from './seen.ts'
import { counted, fitPage, refusal } from './wording.ts'

const DEFAULT_LINES = 2000
const MAX_DOCUMENT_MB = 100
const readSome = promisify(readWithCallback)

export const read: Implementation<ReadArgs> = {
  describe(args, origin) {
    const { name, path } = locate(origin, args.path)
    return { effect: 'read', summary: args.offset ? `${name}:${args.offset}` : name, reads: [path] }
  },

  async run({ path, offset, column = 1, limit = DEFAULT_LINES }, context) {
    const target = locate(context, path)
    requireAllowed([target], context.action.reads)
    const start = { line: offset || 1, column }
    const stats = statIfPresent(target.path)
    if (!stats) throw missing(target)
    if (stats.isDirectory()) return listFolder(target, { offset: start.line, limit }, context)
    requireRegular(target, stats)
    const image = readIfImage(target, stats.size)
    if (image) return image

    // A file too large to be changed needs no hash, so reading it can stop at the end of the page.
    const hash = stats.size <= context.maxEditBytes ? createHash('sha256') : undefined
    const page = new Page(start, limit)
    const document = await readIfDocument(target, stats.size, context)
    if (document) {
      hash?.update(document.bytes)
      page.add(document.text)
      page.end()
    } else await fill(page, target, { hash, signal: context.signal })
    if (page.rows.length === 0 && start.line > 1) {
      throw refusal(`${target.name} has only ${counted(page.lineCount, 'line')}.`, 'Use a smaller offset.')
    }
    if (hash) remember(context.session, { path: target.path, hash: hash.digest('hex'), unread: page.next }, start)
    const notes = notesOn(page, hash || document ? page.lineCount : undefined)
    return { output: [...page.rows, ...notes].join('\n'), details: { summary: counted(page.rows.length, 'line') } }
  },
}

/** A model that cannot see is sent a note in the image's place. */
function readIfImage({ name, path }: Target, size: number): ToolResult | undefined {
  const file = openToRead(path)
  try {
    const start = Buffer.alloc(12)
    readSync(file, start, { position: 0 })
    const mediaType = imageType(start)
    if (!mediaType) return undefined
    requireImageSize(name, size)
    const images = [{ type: 'image' as const, mediaType, data: readFileSync(file, 'base64') }]
    return { output: `[${name} is an image.]`, images, details: { summary: mediaType } }
  } finally {
    closeSync(file)
  }
}

async function readIfDocument(
  target: Target,
  size: number,
  { formats, signal }: ToolContext & Setup,
): Promise<{ bytes: Buffer; text: string } | undefined> {
  const format = formatOf(target, formats)
  if (!format) return undefined
  if (size > MAX_DOCUMENT_MB * 2 ** 20) {
    throw refusal(`${target.name} is over the limit of ${MAX_DOCUMENT_MB} MB for its kind.`, 'Use a shell command.')
  }
  const bytes = readBytes(target.path)
  const text = await format.toText(bytes, signal)
  return text === undefined ? undefined : { bytes, text }
}

async function fill(page: Page, target: Target, { hash, signal }: { hash?: Hash; signal: AbortSignal }): Promise<void> {
  const file = openToRead(target.path)
  const buffer = Buffer.allocUnsafe(64 * 1024)
  let decoder: InstanceType<typeof TextDecoder> | undefined
  try {
    while (hash || !page.next) {
      signal.throwIfAborted()
      const bytes = buffer.subarray(0, (await readSome(file, buffer, 0, buffer.length, null)).bytesRead)
      if (bytes.length === 0) break
      if (!decoder && isBinary(bytes)) throw binaryRefusal(target.name)
      decoder ??= new TextDecoder(markedEncoding(bytes))
      hash?.update(bytes)
      page.add(decoder.decode(bytes, { stream: true }))
    }
    page.add(decoder?.decode() ?? '')
    page.end()
  } finally {
    closeSync(file)
  }
}

/** Pages add up to a whole reading only if they leave no gap and the file stays the same meanwhile. */
function remember(session: Session, page: SeenFile, start: Position): void {
  const earlier = lastSeen(session, page.path)
  const isSame = earlier?.hash === page.hash
  const unread = isSame ? earlier.unread : { line: 1, column: 1 }
  if (!unread) return
  const advances = !isBefore(unread, start) && (!page.unread || isBefore(unread, page.unread))
  if (advances) recordSeen(session, page)
  else if (!isSame) recordSeen(session, { ...page, unread })
}

function isBefore(a: Position, b: Position): boolean {
  return a.line < b.line || (a.line === b.line && a.column < b.column)
}

function notesOn({ rows, next }: Page, lineCount: number | undefined): string[] {
  if (rows.length === 0) return ['[The file is empty.]']
  const notes = rows.some(row => row.includes('\ufffd')) ? ['[\ufffd may stand for bytes that are not UTF-8.]'] : []
  if (!next) return notes
  const { line, column } = next
  if (column > 1) return [...notes, `[Line ${line} goes on. Continue with offset=${line} column=${column}.]`]
  const extent = lineCount === undefined ? 'The file goes on' : `The file has ${lineCount} lines`
  return [...notes, `[${extent}. Continue with offset=${line}.]`]
}

function listFolder(
  { path }: Target,
  { offset, limit }: { offset: number; limit: number },
  context: ToolContext,
): ToolResult {
  const names = inFolder(path, pinned => readdirSync(pinned, { withFileTypes: true }))
    .filter(entry => context.mayRead(join(path, entry.name)))
    .map(entry => (entry.isDirectory() ? `${entry.name}/` : entry.name))
    .sort()
  const shown = fitPage(names.slice(offset - 1, offset - 1 + limit))
  const summary = counted(names.length, 'entry', 'entries')
  const more = offset + shown.length <= names.length ? ` Continue with offset=${offset + shown.length}.` : ''
  return { output: [...shown, `[A folder of ${summary}.${more}]`].join('\n'), details: { summary } }
}

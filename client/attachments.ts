// What a typed message names with `@`. A front end reads it with the user's own rights, since the user asked.
import { isUtf8 } from 'node:buffer'
import { readdirSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { readImage } from '../kit/image.ts'
import { DscodeError, messageOf } from '../lib/errors.ts'
import { expandHome } from '../lib/paths.ts'
import { isFolder, statIfReachable } from '../lib/peek.ts'
import { RESOURCE_NAME, resourceMentionsIn } from '../lib/resource-mention.ts'
import { counted } from '../lib/words.ts'
import type { InputPart } from '../plugins/models/api.ts'
import { attachedFile } from './transcript.ts'

const MOST_TEXT_BYTES = 100_000
/** Of a file that only some lines are taken from. */
const MOST_SOURCE_BYTES = 50_000_000
const MOST_ENTRIES = 500

const MENTION = /(?<![!-'*-~])@(?:"([^"\n]+)"((?::|#L)\d+-L?\d+)?|([^\s"，。；：！？、）]+))/g
const RANGE = /^(.+)(?::|#L)(\d+)-L?(\d+)$/
const IMAGE = /\.(png|jpe?g|gif|webp)$/i
/** It has a slash or an extension. `@alice` and `@Override` are only words. */
const LOOKS_LIKE_PATH = /\/|\.[a-z]\w{0,7}$/

interface Mention {
  name: string
  lines?: [first: number, last: number]
}

export function attachmentsOf(text: string, workspace: string): { parts: InputPart[]; problems: string[] } {
  const locate = (name: string): string => resolve(workspace, expandHome(name))
  const parts = new Map<string, InputPart>()
  const problems = new Set<string>()
  for (const [, quoted, range = '', bare = ''] of text.matchAll(MENTION)) {
    const readings = readingsOf(quoted ? quoted + range : bare)
    const found = readings.find(({ name }) => name && statIfReachable(locate(name)))
    const { name, lines } = found ?? readings.at(-1) ?? { name: '' }
    const label = lines ? `${name}:${lines.join('-')}` : name
    try {
      if (found) parts.set(label, read({ label, path: locate(name), lines }))
      // The Host attaches the resources of MCP servers.
      else if (!RESOURCE_NAME.test(quoted ?? bare) && (quoted || LOOKS_LIKE_PATH.test(name)))
        problems.add(`@${name} matches no file or folder, so nothing was attached for it.`)
    } catch (error) {
      problems.add(`${label} was not attached: ${messageOf(error)} The model was given only its name.`)
    }
  }
  return { parts: [...parts.values()], problems: [...problems] }
}

/**
 * The parts of a message whose `text` is what was `typed`, with its pastes unfolded. The Host looks for resources in the
 * first part alone, so that one ends where a paste names any.
 */
export function wordsOf({ text, typed }: { text: string; typed: string }): { parts: InputPart[]; problems: string[] } {
  const own = new Set(resourceMentionsIn(typed).map(({ name }) => name))
  const cut = resourceMentionsIn(text).find(({ name }) => !own.has(name))?.index
  if (cut === undefined) return { parts: [{ type: 'text', text }], problems: [] }
  const pieces = [text.slice(0, cut) || 'Pasted:\n', text.slice(cut)]
  for (const { name } of resourceMentionsIn(text.slice(0, cut))) own.delete(name)
  const problems = [...own].map(
    name => `@${name} was not attached, since it follows a paste that names resources. Put it first.`,
  )
  return { parts: pieces.map(text => ({ type: 'text', text })), problems }
}

/** A word may end in a range of lines, in a place such as `:12`, or in the punctuation of its sentence. */
function readingsOf(word: string): Mention[] {
  const trimmed = word.replace(/[.,;:!?)']+$/, '')
  const [, name, first, last] = RANGE.exec(trimmed) ?? []
  return [
    { name: word },
    name ? { name, lines: [Number(first), Number(last)] } : { name: trimmed.replace(/(:\d+)+$/, '') },
  ]
}

/** The word that attaches a path. Undefined if its name cannot be written so. */
export function mentionOf(path: string): string | undefined {
  if (/["\p{Cc}]/u.test(path)) return undefined
  return /^[\w./~-]+$/.test(path) ? `@${path}` : `@"${path}"`
}

/** Throws unless the mention would attach the file as an image. */
export function mentionOfImage(path: string): string {
  readImage(path)
  if (IMAGE.test(path) && mentionOf(path)) return `@"${path}"`
  const hint = 'Give it a name that has no quotes, and ends in .png, .jpg, .gif or .webp.'
  throw new DscodeError('USAGE', { message: `${path} cannot be attached under that name.`, hint })
}

function read({ label, path, lines }: { label: string; path: string; lines: Mention['lines'] }): InputPart {
  const stats = statIfReachable(path)
  if (stats?.isDirectory()) return attachedFile(label.replace(/\/*$/, '/'), listing(path))
  if (!stats?.isFile()) throw new Error('it is not a regular file.')
  if (IMAGE.test(path)) return readImage(path)
  if (stats.size > (lines ? MOST_SOURCE_BYTES : MOST_TEXT_BYTES))
    throw tooLarge(lines ? MOST_SOURCE_BYTES : MOST_TEXT_BYTES)
  const bytes = readFileSync(path)
  if (bytes.includes(0) || !isUtf8(bytes)) throw new Error('it is not UTF-8 text.')
  const whole = new TextDecoder().decode(bytes)
  const text = lines ? between(whole, lines) : whole.trimEnd()
  if (Buffer.byteLength(text) > MOST_TEXT_BYTES) throw tooLarge(MOST_TEXT_BYTES)
  return attachedFile(label, text)
}

function tooLarge(limit: number): Error {
  return new Error(`it is larger than ${limit / 1000} KB.`)
}

function between(text: string, [first, last]: [number, number]): string {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/)
  if (first < 1 || last < first) throw new Error('a range goes from a first line, counted from 1, to a later one.')
  if (first > lines.length) throw new Error(`it has only ${counted(lines.length, 'line')}.`)
  return lines.slice(first - 1, last).join('\n')
}

function listing(folder: string): string {
  const names = readdirSync(folder).sort()
  const shown = names.slice(0, MOST_ENTRIES).map(name => (isFolder(`${folder}/${name}`) ? `${name}/` : name))
  const more = names.length > MOST_ENTRIES ? [`[and ${names.length - MOST_ENTRIES} more]`] : []
  return [...shown, ...more].join('\n') || '[The folder is empty.]'
}

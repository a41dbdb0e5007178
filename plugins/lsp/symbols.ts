// From a name to positions. Servers differ in what their own search by name finds, so the text is searched, and the
// server says what each mention means. That also finds what the project only imports.
import { setImmediate as breathe } from 'node:timers/promises'
import { sourceText } from '../../lib/source-text.ts'
import type { Client } from './client.ts'
import type { Place } from './protocol.ts'

const MAX_FILES = 30
const MAX_QUESTIONS = 100
const MAX_DEFINITIONS = 10
const FILES_AT_A_TIME = 100
const DECLARES = /\b(class|const|def|enum|fn|func( \(.*\))?|function|interface|let|struct|type|var) +$/

export interface NamingFile {
  path: string
  text: string
  mentions: (Place & { declares: boolean })[]
}

export interface Found {
  definition: Place
  references?: Place[]
}

function partsOf(symbol: string): string[] {
  return symbol.match(/[\p{ID_Continue}$]+/gu) ?? []
}

/** Of `Cart.total`, those whose file or its path names `Cart`, if there are any. */
export function ofQualifier(symbol: string, found: Found[]): Found[] {
  const qualifier = partsOf(symbol).at(-2)
  const fitting = found.filter(
    ({ definition: { path } }) => qualifier && `${path} ${sourceText(path) ?? ''}`.includes(qualifier),
  )
  return fitting.length > 0 ? fitting : found
}

/** Those that seem to declare it come first. Of `Cart.total`, `total` is sought in files that also name `Cart`. */
export async function filesNaming(symbol: string, paths: string[], signal: AbortSignal): Promise<NamingFile[]> {
  const parts = partsOf(symbol)
  const name = parts.at(-1)
  if (!name) return []
  const word = new RegExp(`(?<![\\p{ID_Continue}$])${name.replaceAll('$', '\\$')}(?![\\p{ID_Continue}$])`, 'gu')
  const files: NamingFile[] = []
  for (const [index, path] of paths.toSorted().entries()) {
    if (index % FILES_AT_A_TIME === 0) await breathe(undefined, { signal })
    const text = sourceText(path)
    if (!text || !parts.every(part => text.includes(part))) continue
    const mentions = text.split('\n').flatMap((source, line) =>
      [...source.matchAll(word)].map(({ index: character }) => {
        return { path, line, character, declares: DECLARES.test(source.slice(Math.max(0, character - 80), character)) }
      }),
    )
    if (mentions.length > 0) files.push({ path, text, mentions })
  }
  const rank = ({ mentions }: NamingFile): number => Number(mentions.some(({ declares }) => declares))
  return files.sort((a, b) => rank(b) - rank(a))
}

interface Lookup {
  client: Client
  /** All that name the symbol. Some servers know only of files that are open. */
  files: NamingFile[]
  /** Those whose mentions are asked about. */
  starts: NamingFile[]
  withReferences: boolean
  isOpen(path: string): boolean
}

export async function lookUp(lookup: Lookup): Promise<{ found: Found[]; isPartial: boolean }> {
  const { client, files, starts, isOpen } = lookup
  const used = [...new Set([...starts, ...files])].slice(0, MAX_FILES)
  const opened = used.filter(({ path }) => !isOpen(path))
  for (const { path, text } of opened) client.setText(path, text)
  const mentions = starts.slice(0, MAX_FILES).flatMap(file => file.mentions)
  mentions.sort((a, b) => Number(b.declares) - Number(a.declares))
  const { found, isPartial } = await resolveMentions(mentions, lookup)
  for (const { path } of opened) client.close(path)
  return { found, isPartial: isPartial || starts.length > MAX_FILES }
}

async function resolveMentions(
  mentions: Place[],
  { client, withReferences }: Lookup,
): Promise<{ found: Found[]; isPartial: boolean }> {
  const keyOf = ({ path, line, character }: Place): string => `${path}:${line}:${character}`
  const found = new Map<string, Found>()
  const explained = new Set<string>()
  let questions = 0
  for (const { path, line, character } of mentions) {
    const mention = { path, line, character }
    if (explained.has(keyOf(mention))) continue
    if (questions++ >= MAX_QUESTIONS || found.size >= MAX_DEFINITIONS)
      return { found: [...found.values()], isPartial: true }
    const definitions = await client.find('definition', mention)
    for (const definition of definitions) {
      if (!found.has(keyOf(definition))) found.set(keyOf(definition), { definition })
      explained.add(keyOf(definition))
    }
    // Overloads share their references, which follow the last.
    const last = definitions.map(place => found.get(keyOf(place))).at(-1)
    if (!withReferences || !last) continue
    // A server without an index knows of more from some mentions than from others.
    last.references ??= []
    for (const place of await client.find('references', mention)) {
      if (!explained.has(keyOf(place))) last.references.push(place)
      explained.add(keyOf(place))
    }
  }
  return { found: [...found.values()], isPartial: false }
}

import { isDeepStrictEqual } from 'node:util'
import type { ToolSchema } from '../api.ts'
import { asList, asRecord, parseJson } from '../json.ts'

// V4 writes `<｜DSML｜invoke`, V4.1 `<｜DSML｜ invoke`, and leaks double the bars, space them or swap them for others.
const BARS = ' ?[｜|‖](?: ?[｜|‖])? ?'
const MARKER = `${BARS}DSML${BARS}`
const MARKED_TAG = new RegExp(`<(/?)${MARKER}(\\w{0,32})([^<>]{0,400})>`, 'g')
const BARE_TAG = /<(\/?)(invoke|parameter|tool_calls|function_calls)\b([^<>]{0,400})>/g
const WRAPPER = /^(tool_?calls|function_calls|calls|tool_use)$/
const MARKED_START = '<|DSML|'
const BARE_STARTS = ['<invoke name=', '<function_calls>', '<tool_calls>']
const LONGEST_START = 20

export interface LeakedCall {
  name: string
  arguments: string
}

export type Start = 'marked' | 'bare' | 'maybe' | 'no'

export function hasMarker(text: string): boolean {
  return new RegExp(`</?${MARKER}`).test(text)
}

/** Whether text that begins with `<` begins markup. Servers that drop special tokens leave `bare` tags. */
export function startOf(text: string, allowBare: boolean): Start {
  if (text.length > LONGEST_START) return 'no'
  const plain = text
    .replace('</', '<')
    .replaceAll(' ', '')
    .replace(/[｜|‖]+/g, '|')
  if (plain === MARKED_START) return 'marked'
  if (allowBare && BARE_STARTS.includes(text)) return 'bare'
  const isPossible = MARKED_START.startsWith(plain) || (allowBare && BARE_STARTS.some(start => start.startsWith(text)))
  return isPossible ? 'maybe' : 'no'
}

interface Tag {
  /** Such as `invoke` or `/invoke`. */
  kind: string
  attributes: string
  start: number
  end: number
}

type NextTag = (from: number) => Tag | undefined

/** Reads the calls that `text` begins with. Undefined unless each is closed, declared and has its required arguments. */
export function parseBlock(
  text: string,
  form: 'marked' | 'bare',
  tools: readonly ToolSchema[],
): { calls: LeakedCall[]; end: number } | undefined {
  const pattern = form === 'marked' ? MARKED_TAG : BARE_TAG
  const nextTag: NextTag = from => {
    pattern.lastIndex = from
    const match = pattern.exec(text)
    if (!match) return undefined
    const [whole, slash, name = '', attributes = ''] = match
    const kind = slash + (WRAPPER.test(name) ? 'calls' : name)
    return { kind, attributes, start: match.index, end: match.index + whole.length }
  }
  const calls: LeakedCall[] = []
  let end = 0
  for (let tag = nextTag(0); tag && !text.slice(end, tag.start).trim(); tag = nextTag(end)) {
    end = tag.end
    if (tag.kind === 'calls' || tag.kind === '/calls') continue
    const invoke = tag.kind === 'invoke' ? parseInvoke(text, tag, nextTag, tools) : undefined
    if (!invoke) return undefined
    calls.push(invoke.call)
    end = invoke.end
  }
  return calls.length > 0 ? { calls, end } : undefined
}

function parseInvoke(
  text: string,
  opener: Tag,
  nextTag: NextTag,
  tools: readonly ToolSchema[],
): { call: LeakedCall; end: number } | undefined {
  const tool = tools.find(({ name }) => name === attribute(opener, 'name'))
  if (!tool) return undefined
  const values = new Map<string, unknown>()
  let end = opener.end
  for (let tag = nextTag(end); tag && !text.slice(end, tag.start).trim(); tag = nextTag(end)) {
    if (tag.kind === '/invoke') {
      if (!asList(tool.parameters.required).every(name => values.has(String(name)))) return undefined
      return { call: { name: tool.name, arguments: JSON.stringify(Object.fromEntries(values)) }, end: tag.end }
    }
    const [name, closer] = [attribute(tag, 'name'), nextTag(tag.end)]
    if (tag.kind !== 'parameter' || !name || values.has(name) || closer?.kind !== '/parameter') return undefined
    const { type } = asRecord(asRecord(tool.parameters.properties)[name])
    const isText = (attribute(tag, 'string') ?? String(type === 'string')) === 'true'
    const raw = text.slice(tag.end, closer.start)
    // What is not JSON stays text, for the tool's own schema to judge.
    const parsed = isText ? undefined : parseJson(raw)
    values.set(name, parsed === undefined ? raw : parsed)
    end = closer.end
  }
  return undefined
}

function attribute(tag: Tag, name: 'name' | 'string'): string | undefined {
  return new RegExp(`\\b${name}\\s*=\\s*(["'])(.*?)\\1`).exec(tag.attributes)?.[2]
}

/** A server may send a call both ways, sometimes with empty arguments in the structured one. It must run once. */
export function mergeCalls(
  structured: (LeakedCall & { id: string })[],
  leaked: LeakedCall[],
): (LeakedCall & { id: string })[] {
  const calls = structured.map(call => ({ ...call }))
  const unpaired = new Set(calls)
  for (const call of leaked) {
    const withArguments = (wanted: unknown) => (other: LeakedCall) =>
      other.name === call.name && isDeepStrictEqual(parseJson(other.arguments || '{}'), wanted)
    const twin = [...unpaired].find(withArguments(parseJson(call.arguments))) ?? [...unpaired].find(withArguments({}))
    if (twin) unpaired.delete(Object.assign(twin, call))
    else calls.push({ id: '', ...call })
  }
  return calls
}

import { stripComments } from 'jsonc-parser'
import { type Document, isMap, isNode, isScalar, LineCounter, visit } from 'yaml'
import { DscodeError, messageOf } from '../lib/errors.ts'
import { isTooDeep, nestingError } from '../lib/nesting.ts'
import { parseShallowYaml } from '../lib/yaml.ts'

interface ParsedList {
  items: unknown[]
  /** `file:line` of the key at `path`, or else of its nearest ancestor. */
  locate(path: string[]): string
}

/** The list that an overlay's YAML or JSON holds, whatever its items are. */
export function parseList({ file, text: saved }: { file: string; text: string }): ParsedList {
  const text = saved.replace(/\r(?!\n)/g, '\n')
  const lines = new LineCounter()
  // Blanking JSON's comments keeps every position, and what remains is YAML.
  const document = parseShallowYaml(/\.jsonc?$/i.test(file) ? stripComments(text, ' ') : text, file, {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
  })
  const locate = (path: string[]): string => `${file}:${lines.linePos(offsetOf(document, path)).line}`
  return { items: itemsOf(document, { file, text, lines }), locate }
}

/** What a paste from a page or a chat leaves behind, and which the parser's own message would not name. */
const PASTED: [RegExp, string][] = [
  [/^```/m, 'a Markdown fence (```) is no part of YAML'],
  [/^[ -]*([\w-]+:)?[\u00a0\u3000]/m, 'a no-break or full-width space stands where YAML needs a plain one'],
  [/^[ -]*[\w-]+\uff1a/m, 'a full-width colon stands where YAML needs ":"'],
  // Only under a list item, since JSON may be indented with tabs.
  [/(?<=^- .*\n)\t/m, 'YAML is indented with spaces, not tabs'],
]

function faultIn(document: Document, text: string): { offset: number; problem: string } | undefined {
  const [fault] = [...document.errors, ...document.warnings]
  if (!fault) return undefined
  if (fault.code === 'MULTIPLE_DOCS') return { offset: fault.pos[0], problem: '"---" starts a second document' }
  const [pattern, problem = fault.message] = PASTED.find(([pattern]) => pattern.test(text)) ?? []
  return { offset: pattern ? text.search(pattern) : fault.pos[0], problem }
}

function itemsOf(
  document: Document,
  { file, text, lines }: { file: string; text: string; lines: LineCounter },
): unknown[] {
  const refuse = (offset: number, problem: string): never => {
    const message = `${file}:${lines.linePos(offset).line}: ${problem}.`
    throw new DscodeError('OVERLAY_SYNTAX', { message, hint: 'An overlay is plain YAML or JSON; correct that line.' })
  }
  const fault = faultIn(document, text)
  if (fault) refuse(fault.offset, fault.problem)
  visit(document, {
    Alias(_, alias, ancestors) {
      const target = alias.resolve(document)
      const at = alias.range?.[0] ?? 0
      if (!target) refuse(at, `*${alias.source} names no anchor; put quotes around a value that starts with "*"`)
      else if (ancestors.includes(target)) refuse(at, `*${alias.source} is part of the value that it stands for`)
    },
  })
  let items: unknown
  try {
    items = document.toJS() ?? []
  } catch (cause) {
    const hint = 'Write its values out, with fewer aliases.'
    throw new DscodeError('OVERLAY_SYNTAX', { message: `${file}: ${messageOf(cause)}.`, hint, cause })
  }
  // Aliases can stack values deeper than the text does.
  if (isTooDeep(items)) throw nestingError(file)
  if (Array.isArray(items)) return items
  throw new DscodeError('OVERLAY_INVALID', {
    message: `${file}:${lines.linePos(offsetOf(document, [])).line}: an overlay is a list.`,
    hint: 'Start each entry with "- id:" or "- insert:".',
  })
}

/** Where the key at `path` starts, or else its nearest ancestor. */
function offsetOf(document: Document, path: string[]): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0
  const parent = document.getIn(path.slice(0, -1), true)
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true)
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1))
}

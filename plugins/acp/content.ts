import { resolve } from 'node:path'
import type { ToolCallContent } from '@agentclientprotocol/sdk'
import { parsePatch, type StructuredPatch } from 'diff'

const NO_FILE = '/dev/null'

/** Editors render text as Markdown. In a fence it stays as it is, and loads no image. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`
}

export function textContent(text: string): ToolCallContent {
  return { type: 'content', content: { type: 'text', text } }
}

interface Place {
  cwd: string
  /** The absolute paths that the change touches. A sub-agent's may lie in another folder than `cwd`. */
  paths?: string[]
}

/** One of the editor's diffs for each hunk. What they cannot show in full is shown as text. */
export function diffContent(diff: string, place: Place): ToolCallContent[] {
  const files = /^Binary files /m.test(diff) ? [] : parsed(diff)
  if (files.length === 0 || files.some(({ hunks }) => hunks.length === 0)) return [textContent(fenced(diff, 'diff'))]
  return files.flatMap(file =>
    file.hunks.map(({ lines }) => ({
      type: 'diff' as const,
      path: pathOf(file, place),
      oldText: file.oldFileName === NO_FILE ? null : side(lines, '-'),
      newText: side(lines, '+'),
    })),
  )
}

function parsed(diff: string): StructuredPatch[] {
  try {
    return parsePatch(diff)
  } catch {
    return []
  }
}

function pathOf({ oldFileName, newFileName }: StructuredPatch, { cwd, paths = [] }: Place): string {
  const name = ((newFileName === NO_FILE ? oldFileName : newFileName) ?? '').replace(/^[ab]\//, '')
  const here = resolve(cwd, name)
  return paths.includes(here) ? here : (paths.find(path => path.endsWith(`/${name}`)) ?? here)
}

function side(lines: string[], sign: '+' | '-'): string {
  const ending = (index: number): string => (lines[index + 1]?.startsWith('\\') ? '' : '\n')
  return lines.map((line, index) => (line[0] === ' ' || line[0] === sign ? line.slice(1) + ending(index) : '')).join('')
}

import { labelOf } from '../../../client/conversation.ts'
import type { Entry } from '../../../client/transcript.ts'
import type { Ending } from '../../agent/api.ts'
import type { CommandResult } from '../../commands/api.ts'
import type { PlanStep } from '../../plan/api.ts'
import { accent, bold, dim, green, italic, red } from '../terminal/style.ts'
import { clean, clip, flat, fold, moreLines, SEPARATOR, wrap } from '../terminal/text.ts'
import { diffRows } from './diff.ts'
import { toolRows } from './tool.ts'
import { viewRows } from './view.ts'

export const DETAILS = ['normal', 'verbose', 'summary'] as const
export type Detail = (typeof DETAILS)[number]

export interface Look {
  width: number
  detail: Detail
  markdown(text: string, options: { width: number; streaming?: boolean }): string[]
}

const MESSAGE_LINES = 8
const ENDINGS: Record<Ending['reason'], string> = {
  completed: 'Done.',
  aborted: 'Stopped.',
  error: 'The turn failed.',
  blocked: 'The turn was blocked.',
  'max-tokens': 'The reply reached its length limit. Ask the model to go on.',
  interrupted: 'The turn was cut off when its process ended. Send a message to go on.',
}

export function itemRows(item: Entry, { width, detail, markdown }: Look): string[] {
  const isVerbose = detail === 'verbose'
  switch (item.kind) {
    case 'user':
      if (item.actor.startsWith('plugin:') && !isVerbose) {
        return [dim(clip(`› ${flat(item.actor.slice('plugin:'.length))}${SEPARATOR}${flat(item.text)}`, width))]
      }
      return messageRows({ ...item, note: item.actor.startsWith('user') ? '' : `from ${item.actor}` }, width, isVerbose)
    case 'answer':
      return markdown(item.text, { width, streaming: item.streaming })
    case 'thinking':
      if (isVerbose) return wrap(clean(item.text).trim(), { width, lead: dim('∴ '), style: row => dim(italic(row)) })
      return detail === 'summary' ? [] : [dim(clip(thought(item.text, item.streaming), width))]
    case 'tool':
      return detail === 'summary' ? [] : toolRows(item, { width, isVerbose })
    case 'plan':
      return item.steps.flatMap(step => stepRows(step, width))
    case 'notice':
      return wrap(clean(item.text), { width, lead: dim('· '), style: dim })
    case 'ending':
      if (item.ending.reason === 'aborted') return [dim(`■ ${ENDINGS.aborted}`)]
      return problemRows(item.ending.message ?? ENDINGS[item.ending.reason], width)
    case 'problem':
      return problemRows(item.text, width)
    case 'question':
      return wrap(`${flat(item.title)}${SEPARATOR}${flat(item.answer ?? 'waiting')}`, { width, lead: accent('? ') })
    case 'command':
      return [clip(accent('› ') + flat(labelOf(item.line)), width), ...resultRows(item, width)]
  }
}

/** What a slash command shows. */
export function resultRows({ text, diff, view = [] }: CommandResult, width: number): string[] {
  return [
    ...(text ? reportRows(text, width) : []),
    ...(diff ? diffRows(diff, { width }) : []),
    ...viewRows(view, width),
  ]
}

export function messageRows(
  { text, attachments, note }: { text: string; attachments: string[]; note: string },
  width: number,
  isWhole: boolean,
): string[] {
  const layout = { width, lead: accent('› '), style: bold }
  const lines = clean(text).split('\n')
  let rows: string[]
  if (isWhole) rows = wrap(lines.join('\n'), layout)
  else if (lines.length <= MESSAGE_LINES + 2) rows = fold(wrap(lines.join('\n'), layout), 2 * MESSAGE_LINES)
  else {
    // What the user typed is before or after a long paste.
    const ends = [...lines.slice(0, 3), ...lines.slice(-2)].map(line => clip(line, 2 * width))
    const last = wrap(ends.slice(3).join('\n'), { ...layout, lead: '  ' })
    rows = [...wrap(ends.slice(0, 3).join('\n'), layout), moreLines(lines.length - ends.length), ...last]
  }
  const notes = [attachments.length > 0 && `attached ${attachments.join(', ')}`, note].filter(Boolean)
  return notes.length > 0 ? [...rows, ...wrap(flat(notes.join(SEPARATOR)), { width, lead: '  ', style: dim })] : rows
}

/** A command's text. In a line of two columns, the second wraps under itself. */
function reportRows(text: string, width: number): string[] {
  return clean(text)
    .trimEnd()
    .split('\n')
    .flatMap(line => {
      const first = /^(?: {2,}(?=\S(?!.* {2}))|.*?\S {2,})/.exec(line.slice(0, width / 2))?.[0] ?? ''
      return wrap(line.slice(first.length), { width, lead: `  ${first}` })
    })
}

function thought(text: string, isStreaming = false): string {
  const [first = ''] = text.trim().split('\n', 1)
  return `∴ ${isStreaming ? 'Thinking' : 'Thought'}${SEPARATOR}${flat(first)}`
}

function stepRows({ step, status }: PlanStep, width: number): string[] {
  if (status === 'completed') return wrap(flat(step), { width, lead: `  [${green('✓')}] `, style: dim })
  if (status === 'in_progress') return wrap(flat(step), { width, lead: `  [${accent('›')}] `, style: bold })
  return wrap(flat(step), { width, lead: '  [ ] ' })
}

function problemRows(text: string, width: number): string[] {
  return wrap(clean(text), { width, lead: red('✗ '), style: red })
}

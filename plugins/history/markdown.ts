import { plainText } from '../../lib/terminal-text.ts'
import type { Part } from '../models/api.ts'
import type { SessionEvent } from '../sessions/api.ts'
import type { SessionSummary } from './api.ts'

export function heading({ id, title, workspace }: SessionSummary): string {
  return `# ${escaped(title || 'Untitled session')}\n\nSession ${id}, in ${escaped(workspace)}\n`
}

/** Every event gets a section. What people, models and tools wrote is fenced, so it cannot pass for the record. */
export function eventAsMarkdown(event: SessionEvent): string {
  const { seq, type, actor, time } = event
  const title = `## ${seq}. ${escaped(type)} (${escaped(actor)}, ${new Date(time).toISOString()})`
  return `\n${[title, ...bodyOf(event)].join('\n\n')}\n`
}

function bodyOf({ type, data }: SessionEvent): string[] {
  switch (type) {
    case 'user':
    case 'inbox':
    case 'assistant':
      return data.content.flatMap(partAsMarkdown)
    case 'tool.result': {
      const outcome = data.denied === undefined ? (data.ok ? 'succeeded' : 'failed') : 'was denied'
      return [escaped(`${data.name} ${outcome} (call ${data.id}).`), ...data.content.flatMap(partAsMarkdown)]
    }
    case 'context':
    case 'notice':
      return [fenced(data.text)]
    case 'epoch':
      return [escaped(`A new context for ${data.connection}/${data.model}. Reason: ${data.reason}.`)]
    default:
      return Object.keys(data).length > 0 ? [fenced(JSON.stringify(data, null, 2), 'json')] : []
  }
}

function partAsMarkdown(part: Part): string[] {
  if (part.type === 'text') return [fenced(part.text)]
  if (part.type === 'reasoning') return ['Thinking:', fenced(part.text), 'Reply:']
  if (part.type === 'call') return [escaped(`Calls ${part.name} (call ${part.id}).`)]
  return part.type === 'image' ? [escaped(`An image (${part.mediaType}).`)] : []
}

export function fenced(raw: string, language = 'text'): string {
  // Cleaned first, since dropping a control character could join two runs of backticks.
  const text = plainText(raw).trimEnd()
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longestRun + 1)
  return `${fence}${language}\n${text}\n${fence}`
}

export function escaped(text: string): string {
  return plainText(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*[\]<>&#]/g, '\\$&')
}

import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type Item, outcomeOf, Transcript } from '../../client/transcript.ts'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { droppedPath, expandHome } from '../../lib/paths.ts'
import { isFolder } from '../../lib/peek.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import type { CommandContext } from '../commands/api.ts'
import type { History } from './api.ts'
import { escaped, fenced, heading } from './markdown.ts'

/** `/export`: the conversation as a screen shows it, for people to read. It never replaces a file. */
export async function exportConversation(history: History, { session, args }: CommandContext): Promise<string> {
  const transcript = new Transcript()
  for (const event of session.events()) transcript.apply(event)
  const text = [heading(await history.get(session.id)).trimEnd(), ...transcript.items.flatMap(asMarkdown)].join('\n\n')
  const named = resolve(session.cwd, expandHome(droppedPath(args)))
  const file = isFolder(named) ? join(named, `dscode-${session.id.slice(0, 8)}-${session.position}.md`) : named
  try {
    writeFileSync(file, `${text}\n`, { flag: 'wx' })
  } catch (cause) {
    const message =
      codeOf(cause) === 'EEXIST' ? `${file} exists already.` : `Cannot write ${file} (${messageOf(cause)}).`
    throw new DscodeError('EXPORT_FAILED', { message, hint: 'Give /export another name.', cause })
  }
  return `Saved the conversation as ${file}`
}

function asMarkdown(item: Item): string[] {
  switch (item.kind) {
    case 'user':
      return [
        `## ${item.actor.startsWith('user') ? 'You' : escaped(item.actor)}`,
        fenced(item.text),
        ...item.attachments.map(name => `Attached: ${escaped(name)}`),
        '## dscode',
      ]
    case 'answer':
      return [plainText(item.text).trim()]
    case 'tool': {
      const diff = item.result?.details?.diff
      return [
        `- ${escaped(`${item.name} ${oneLine(item.subject, 200)}: ${outcomeOf(item)}`)}`,
        ...(diff ? [fenced(diff, 'diff')] : []),
      ]
    }
    case 'question':
      return [`- ${escaped(`${item.title} ${item.answer ?? ''}`)}`]
    case 'command':
      return [fenced([item.line, item.text].filter(Boolean).join('\n'))]
    case 'ending':
      return [escaped(item.ending.message ?? `The turn ended: ${item.ending.reason}.`)]
    default:
      return []
  }
}

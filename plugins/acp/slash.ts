import type { SessionClient } from '../agent/api.ts'
import { fenced } from './content.ts'
import type { Editor } from './editor.ts'
import { choiceQuestion } from './questions.ts'

/** More than this do not fit as buttons, so they are listed as commands to type. */
const MOST_BUTTONS = 8

interface Context {
  session: SessionClient
  editor: Editor
  signal: AbortSignal
}

export async function runCommand(line: string, context: Context): Promise<void> {
  const { session, editor, signal } = context
  const result = await session.command({ line })
  if (!result) return editor.say(`There is no command \`${line.split(/\s/, 1)[0]}\`. Type \`/\` to see them all.`)
  const { text, diff, draft, open, choices = [] } = result
  if (text) editor.say(fenced(text))
  if (diff) editor.say(fenced(diff, 'diff'))
  if (draft) editor.say(`To change and send:\n\n${fenced(draft)}`)
  if (open) editor.say("Open that session from the editor's history.")
  if (choices.length > MOST_BUTTONS) {
    editor.say(`Type one of these:\n\n${fenced(choices.map(({ line, label }) => `${line}    ${label}`).join('\n'))}`)
  } else if (choices.length > 0) {
    const next = await editor.ask(choiceQuestion(line, choices), signal)
    if (next) await runCommand(next, context)
  }
}

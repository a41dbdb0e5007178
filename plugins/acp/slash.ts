import { fenced } from './content.ts'
import type { Editor } from './editor.ts'
import type { EditorLink } from './editor-link.ts'
import { choiceQuestion } from './permission-requests.ts'

/** More than this do not fit as buttons, so they are listed as commands to type. */
const MOST_BUTTONS = 8

interface Context {
  link: EditorLink
  editor: Editor
  signal: AbortSignal
}

export async function runCommand(line: string, context: Context): Promise<void> {
  const { link, editor, signal } = context
  const result = await link.command(line, { logged: true })
  if (!result) return editor.say(`There is no command \`${line.split(/\s/, 1)[0]}\`. Type \`/\` to see them all.`)
  const { draft, open, choices = [] } = result
  // Any other result comes through the log.
  if (open || choices.length > 0) link.narrator.showResult(result)
  else await link.catchUp(await link.session())
  if (draft) editor.say(`To change and send:\n\n${fenced(draft)}`)
  if (open) editor.say("Open that session from the editor's history.")
  if (choices.length > MOST_BUTTONS) {
    editor.say(`Type one of these:\n\n${fenced(choices.map(({ line, label }) => `${line}    ${label}`).join('\n'))}`)
  } else if (choices.length > 0) {
    const next = await editor.ask(choiceQuestion(line, choices), signal)
    if (next) await runCommand(next, context)
  }
}

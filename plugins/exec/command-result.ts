import { viewText } from '../../lib/view.ts'
import type { Choice, CommandResult } from '../commands/api.ts'

/** Nobody can pick a choice here, so each is shown as the command that picks it. */
export function describeCommandResult({ text, diff, view, choices = [], open, draft }: CommandResult): string {
  const parts = [
    text,
    diff?.replace(/\n$/, ''),
    view && viewText(view),
    ...choices.map(describeChoice),
    open && `Go on with: dscode exec --resume ${open}`,
    draft && `Ready to send again:\n${draft}`,
  ]
  return parts.filter(Boolean).join('\n')
}

function describeChoice({ label, description, line, current }: Choice): string {
  return [`${current ? '*' : ' '} ${line}`, !line.includes(label) && label, description].filter(Boolean).join('  ')
}

import type { CommandResult } from '../../../commands/api.ts'
import { call } from '../client.ts'
import { go, notify, refreshProjects } from '../state.ts'
import { Diff } from '../ui/diff.tsx'
import { showMenu } from '../ui/menu.tsx'
import type { Conversation } from './conversation.ts'

interface Manner {
  /** Its choices open beside this control. */
  anchor?: HTMLElement
  /** The page shows its effect, so its answer need not stay in the transcript. */
  isQuiet?: boolean
}

export async function askCommand(conversation: Conversation, line: string): Promise<CommandResult> {
  const running = { line, output: '' }
  conversation.command.value ??= running
  try {
    const { result, snapshot } = await call('session.command', { id: conversation.id, line })
    if (snapshot && snapshot.position >= (conversation.snapshot.value?.position ?? 0)) {
      conversation.snapshot.value = snapshot
    }
    if (result) return result
    throw new Error(
      `There is no command ${line.split(/\s/, 1)}. Type / to see them all, or put a space first to send a message.`,
    )
  } finally {
    if (conversation.command.value?.line === line) conversation.command.value = undefined
  }
}

/** Runs a slash command, and shows whatever it gives: text, a diff, choices, a draft or another session. */
export async function runCommand(conversation: Conversation, line: string, manner: Manner = {}): Promise<void> {
  const { text, diff, choices, draft, open } = await askCommand(conversation, line)
  if (draft) conversation.restoreDraft(draft)
  if (open) go(`sessions/${open}`)
  void refreshProjects()
  if (choices?.length) {
    const name = line.slice(1).split(/\s/, 1).join('')
    showMenu({
      title: name.charAt(0).toUpperCase() + name.slice(1),
      anchor: diff ? undefined : manner.anchor,
      isWide: Boolean(diff),
      body: (text || diff) && (
        <>
          <p class="plain">{text}</p>
          {diff && <Diff text={diff} />}
        </>
      ),
      options: choices.map(choice => ({ ...choice, run: () => runCommand(conversation, choice.line, manner) })),
    })
  } else if (manner.isQuiet && text && !diff) notify(text)
  else if (text || diff) conversation.note({ kind: 'command', line, text, diff })
}

import type { CommandResult } from '../../../commands/api.ts'
import { followsEnd, go, notify, refreshProjects } from '../state.ts'
import { Diff } from '../ui/diff.tsx'
import { showMenu } from '../ui/menu.tsx'
import { PluginView } from '../ui/view.tsx'
import { filesIn } from './draft.ts'
import type { PageLink } from './page-link.ts'

interface Manner {
  /** Its choices open beside this control. */
  anchor?: HTMLElement
  /** The page shows its effect, so its answer need not stay in the transcript. */
  isQuiet?: boolean
}

export async function askCommand(link: PageLink, line: string, logged = false): Promise<CommandResult> {
  const result = await link.command(line, { logged })
  if (result) return result
  throw new Error(
    `There is no command ${line.split(/\s/, 1)}. Type / to see them all, or put a space first to send a message.`,
  )
}

/** Runs a slash command, and shows whatever it gives: text, a diff, choices, a draft or another session. */
export async function runCommand(link: PageLink, line: string, manner: Manner = {}): Promise<void> {
  const { text, diff, view, choices, draft, uploads = [], open } = await askCommand(link, line, !manner.isQuiet)
  if (draft) link.draft.restore({ text: draft, files: filesIn(uploads) })
  if (open) go(`sessions/${open}`)
  void refreshProjects()
  if (choices?.length) {
    const name = line.slice(1).split(/\s/, 1).join('')
    showMenu({
      title: name.charAt(0).toUpperCase() + name.slice(1),
      anchor: diff ? undefined : manner.anchor,
      isWide: Boolean(diff),
      body: (text || diff || view) && (
        <>
          <p class="plain">{text}</p>
          {diff && <Diff text={diff} />}
          {view && <PluginView view={view} />}
        </>
      ),
      options: choices.map(choice => ({ ...choice, run: () => runCommand(link, choice.line, manner) })),
    })
  } else if ((manner.isQuiet || open) && text) notify(text)
  if (!manner.isQuiet && !choices?.length) followsEnd.value = true
}

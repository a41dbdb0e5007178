import { describeMessage } from '../../client/transcript.ts'
import type { App } from './app-api.ts'
import { matchesKey } from './terminal/kit.ts'
import type { Detail } from './views/items.ts'

export const KEY_HELP: [keys: string, meaning: string][] = [
  ['enter', 'Send; during a turn, steer it at its next step'],
  ['ctrl+j, shift+enter', 'Start a new line'],
  ['esc', 'Stop the turn, and take back unsent messages'],
  ['↑ ↓', 'Edit a message that waits, or recall earlier ones'],
  ['@file, !command', 'Attach a file; run a command of your own'],
  ['ctrl+g', 'Write the message in $EDITOR'],
  ['ctrl+o', 'Show or fold thinking and whole outputs'],
  ['PgUp, PgDn, wheel', 'Scroll; drag to copy'],
  ['ctrl+c', 'Clear the draft, or stop; twice to leave'],
  ['ctrl+d', 'Leave; work goes on'],
]

const AGAIN = 'Press ctrl+c again to leave'

export function handleKey(app: App, key: string): void {
  const { screen } = app
  const { composer } = screen
  if (matchesKey(key, 'escape') && !composer.isShowingAutocomplete()) {
    if (isBusy(app)) app.attempt(() => app.stop())
  } else if (matchesKey(key, 'ctrl+c')) interrupt(app)
  else if (matchesKey(key, 'ctrl+d') && composer.isEmpty) app.exit()
  else if (matchesKey(key, 'up') && composer.isEmpty && app.link.conversation.waiting.length > 0) {
    app.attempt(() => takeBack(app))
  } else if (matchesKey(key, 'ctrl+o')) showDetail(app)
  else if (matchesKey(key, 'ctrl+g')) app.attempt(() => editDraft(app))
  else if (matchesKey(key, 'ctrl+z')) screen.suspend()
  else if (matchesKey(key, 'ctrl+l')) screen.lend(() => {})
  else composer.handleInput(key)
}

export function showDetail({ screen }: App, detail?: Detail): void {
  screen.view.detail = detail ?? (screen.view.detail === 'verbose' ? 'normal' : 'verbose')
  screen.scrollToEnd()
  screen.hint(`Transcript: ${screen.view.detail}`)
}

export function isBusy({ link: { conversation } }: App): boolean {
  return conversation.activity !== undefined || conversation.waiting.length > 0
}

function interrupt(app: App): void {
  const { screen } = app
  const { composer } = screen
  if (!composer.isEmpty) {
    composer.remember(composer.getExpandedText())
    composer.setText('')
  } else if (screen.isHinting(AGAIN)) app.exit()
  else {
    if (isBusy(app)) app.attempt(() => app.stop())
    screen.hint(AGAIN)
  }
}

async function takeBack({ link, screen }: App): Promise<void> {
  const message = await link.takeBack()
  if (!message) return screen.hint('The model is already being given that message')
  const { text } = describeMessage(message.content)
  screen.composer.restore(message.mode === 'queue' ? `/queue ${text}` : text)
}

async function editDraft({ screen }: App): Promise<void> {
  const { editExternally } = await import('../../lib/external-editor.ts')
  screen.composer.draft = screen.lend(() => editExternally(screen.composer.draft))
}

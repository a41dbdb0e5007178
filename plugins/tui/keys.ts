import { mentionOf } from '../../client/attachments.ts'
import { describeMessage } from '../../client/transcript.ts'
import type { App } from './app-api.ts'
import { type Bindings, type KeyAction, nameOfKeys } from './bindings.ts'
import { type KeyId, matchesKey } from './terminal/kit.ts'
import type { Detail } from './views/items.ts'

/** What a key does. False leaves it to the composer, as Ctrl+B moves the cursor while no command runs. */
type Handler = (app: App) => unknown

/** Two Escapes that come in one read. */
const DOUBLE_ESCAPE = '\x1b\x1b'

const HANDLERS: Record<Exclude<KeyAction, 'send' | 'newLine'>, Handler> = {
  stop,
  interrupt,
  leave: app => app.screen.composer.isEmpty && app.exit(),
  plan: app =>
    app.attempt(async () => app.screen.hint((await app.link.command('/plan'))?.text ?? 'There is no plan mode')),
  background: app => isRunningCommand(app) && app.attempt(() => app.run('/background')),
  search: app => app.attempt(async () => (await import('./composer/search.ts')).searchMessages(app)),
  pasteImage: app => app.attempt(() => pasteImage(app)),
  editor: app => app.attempt(() => editDraft(app)),
  detail: app => showDetail(app),
  suspend: ({ screen }) => screen.suspend(),
  redraw: ({ screen }) => screen.lend(() => {}),
}

export function keyHelp(bindings: Bindings): [keys: string, meaning: string][] {
  const of = (action: KeyAction): string => nameOfKeys(bindings[action])
  return [
    [of('send'), 'Send; during a turn, steer it at its next step'],
    [of('newLine'), 'Start a new line'],
    [of('stop'), 'Stop the turn; when idle, twice to rewind'],
    ['↑ ↓', 'Edit a message that waits, or recall earlier ones'],
    [of('search'), 'Search your earlier messages'],
    ['@file, !command', 'Attach a file; run a command of your own'],
    [of('pasteImage'), "Attach the clipboard's image"],
    [of('plan'), 'Enter or leave plan mode'],
    [of('background'), 'Send the running command to the background'],
    [of('editor'), 'Write the message in $EDITOR'],
    [of('detail'), 'Show or fold thinking and whole outputs'],
    ['PgUp, PgDn, wheel', 'Scroll; drag to copy'],
    [of('interrupt'), 'Clear the draft, or stop; twice to leave'],
    [of('leave'), 'Leave; work goes on'],
  ]
}

export function handleKey(app: App, key: string): void {
  const { composer, bindings } = app.screen
  if (key === DOUBLE_ESCAPE) return void [...key].map(each => handleKey(app, each))
  const [, handler] =
    Object.entries(HANDLERS).find(([action]) =>
      bindings[action as KeyAction].some(id => matchesKey(key, id as KeyId)),
    ) ?? []
  if (handler && handler(app) !== false) return
  if (matchesKey(key, 'up') && composer.isEmpty && app.link.conversation.waiting.length > 0)
    app.attempt(() => takeBack(app))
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

function isRunningCommand({ link }: App): boolean {
  return link.conversation.snapshot?.calls.some(({ action }) => action?.command !== undefined) ?? false
}

/** The press that stops a turn does not count as the first of two. */
function stop(app: App): false | undefined {
  const { screen } = app
  const again = `Press ${nameOfKeys(screen.bindings.stop)} again to rewind`
  if (screen.composer.isShowingAutocomplete()) return false
  if (isBusy(app)) app.attempt(() => app.stop())
  else if (screen.isHinting(again)) {
    screen.hint('')
    app.attempt(() => app.run('/rewind'))
  } else if (screen.composer.isEmpty) screen.hint(again)
}

function interrupt(app: App): void {
  const { screen } = app
  const { composer } = screen
  const again = `Press ${nameOfKeys(screen.bindings.interrupt)} again to leave`
  if (!composer.isEmpty) {
    composer.remember(composer.getExpandedText())
    composer.setText('')
  } else if (screen.isHinting(again)) app.exit()
  else {
    if (isBusy(app)) app.attempt(() => app.stop())
    screen.hint(again)
  }
}

async function takeBack({ link, screen }: App): Promise<void> {
  const message = await link.takeBack()
  if (!message) return screen.hint('The model is already being given that message')
  const { text } = describeMessage(message.content)
  screen.composer.restore(message.mode === 'queue' ? `/queue ${text}` : text)
}

async function editDraft({ screen }: App): Promise<void> {
  screen.composer.draft = await screen.edit(screen.composer.draft)
}

async function pasteImage({ services, screen }: App): Promise<void> {
  const file = await (await import('./composer/clipboard-image.ts')).saveClipboardImage(services.host.home)
  if (file) screen.composer.insertWords(`${mentionOf(file) ?? file} `)
  else screen.hint('The clipboard holds no image')
}

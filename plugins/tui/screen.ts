import type { Item } from '../../client/transcript.ts'
import { Attention } from './attention.ts'
import { type Bindings, bindingsOf, nameOfKeys } from './bindings.ts'
import { Composer } from './composer/composer.ts'
import type { TuiConfig } from './config.ts'
import { Dock } from './dock.ts'
import { type Component, ScrollView, setCapabilities, TuiAltScreen, VStack } from './terminal/kit.ts'
import { dim, inverse } from './terminal/style.ts'
import { Terminal } from './terminal/terminal.ts'
import { clip } from './terminal/text.ts'
import type { TerminalLink } from './terminal-link.ts'
import { activityRow, agentRows, footerRow, SPINNER_FRAME_MS, statusRows } from './views/status.ts'
import { tail } from './views/tool.ts'
import { TranscriptView } from './views/transcript-view.ts'

const HINT_MS = 2500
const SLOW_MS = 3000
/** The footer, the activity line, and a little of the transcript. */
const ROWS_BESIDE_DOCK = 4

interface Owner {
  link(): TerminalLink
  /** A key that no question has taken. */
  onKey(key: string): void
}

class PagedScrollView extends ScrollView {
  onTop: () => void = () => {}

  override scrollBy(lines: number): number {
    const unused = super.scrollBy(lines)
    if (lines < 0 && this.scrollTop < this.viewportHeight) this.onTop()
    return unused
  }

  override scrollToStart(): void {
    super.scrollToStart()
    this.onTop()
  }
}

/** The alternate screen, so that the shell's own scrollback is never touched. */
export class Screen {
  readonly attention: Attention
  readonly bindings: Bindings
  readonly composer: Composer
  readonly dock: Dock
  readonly view: TranscriptView
  readonly #owner: Owner
  readonly #tui: TuiAltScreen
  readonly #scroll: PagedScrollView
  #hint = { text: '', until: 0 }
  #nextFrame: NodeJS.Timeout | undefined

  constructor(owner: Owner, config: TuiConfig) {
    const { mouse, transcript } = config
    // Without hyperlinks, a link from the model shows where it really leads.
    setCapabilities({ images: null, trueColor: false, hyperlinks: false })
    this.#owner = owner
    const terminal = new Terminal()
    this.attention = new Attention(terminal, config)
    this.bindings = bindingsOf(config.keys)
    const tui = new TuiAltScreen(terminal, true, undefined, {
      mouse,
      wheelScrollLines: 'auto',
      scrollToEndIndicator: () => inverse(' ↓ ctrl+end '),
      copySelection: text => this.copy(text),
    })
    this.#tui = tui
    this.composer = new Composer(tui, this.bindings)
    const height = (): number => tui.terminal.rows - ROWS_BESIDE_DOCK
    this.dock = new Dock({ composer: this.composer, height, redraw: () => this.redraw() })
    this.view = new TranscriptView(() => owner.link())
    this.view.detail = transcript
    this.#scroll = new PagedScrollView(this.view, { follow: 'end', primary: true })
    this.#scroll.onTop = () => void this.#showEarlier()
    tui.setLayoutRoot(
      new VStack([
        { component: this.#scroll, basis: 0, grow: 1, minSize: 0 },
        { component: rows(width => this.#activityRows(width)), shrink: 0 },
        { component: this.dock, shrink: 1 },
        { component: rows(width => [this.#footer(width), ...this.#statusRows(width)]), shrink: 0 },
      ]),
    )
    tui.setFocus(this.#keyboard())
    tui.setSuspendSignalHandler(() => this.suspend())
  }

  start(): void {
    this.#tui.start()
    this.#tui.renderNow()
  }

  stop(): void {
    this.#tui.stop({ preserveScreen: true })
  }

  /** Takes in the key releases that are still on their way, which the shell would otherwise print. */
  drainInput(): Promise<void> {
    return this.#tui.terminal.drainInput(200, 20)
  }

  redraw(): void {
    this.#tui.requestRender()
  }

  scrollToEnd(): void {
    this.#tui.scrollToBottom()
  }

  /** Shows a few words in place of the footer, for a moment. */
  hint(text: string): void {
    this.#hint = { text, until: Date.now() + HINT_MS }
    setTimeout(() => this.redraw(), HINT_MS + 10)
    this.redraw()
  }

  isHinting(text: string): boolean {
    return this.#hint.text === text && Date.now() < this.#hint.until
  }

  async copy(text: string): Promise<true> {
    const { copyToClipboard } = await import('./terminal/clipboard.ts')
    copyToClipboard(text)
    return true
  }

  /** Gives the terminal back for as long as `work` runs. */
  lend<T>(work: () => T): T {
    this.stop()
    try {
      return work()
    } finally {
      this.start()
      this.attention.follow(this.#owner.link().conversation)
    }
  }

  /** In the user's own editor. */
  async edit(text: string): Promise<string> {
    const { editExternally } = await import('../../lib/external-editor.ts')
    return this.lend(() => editExternally(text))
  }

  suspend(): void {
    this.lend(() => process.kill(0, 'SIGTSTP'))
  }

  #keyboard(): Component {
    const { dock, composer } = this
    return {
      ...rows(() => []),
      get capturesViewportInput() {
        return (dock.panel !== undefined && dock.panel.leavesPaging !== true) || composer.capturesViewportInput
      },
      handleInput: key => void (dock.offerKey(key) || this.#owner.onKey(key)),
    }
  }

  #activityRows(width: number): string[] {
    const { activity, snapshot } = this.#owner.link().conversation
    if (this.dock.panel) return ['']
    // Its row is kept, so that the answer does not jump as the turn ends.
    if (!activity) return ['', '']
    this.#nextFrame ??= setTimeout(() => {
      this.#nextFrame = undefined
      this.redraw()
    }, SPINNER_FRAME_MS)
    const facts = snapshot?.facts ?? {}
    const { stop, background } = this.bindings
    const isCommandSlow = this.#owner.link().conversation.transcript.items.slice(-1).some(isSlowCommand)
    const keys = [`${nameOfKeys(stop)} to stop`, ...(isCommandSlow ? [`${nameOfKeys(background)} to background`] : [])]
    return [
      '',
      activityRow(activity, facts, { width, keys }),
      ...agentRows(facts, width),
      ...tail(activity.output ?? '', width),
    ]
  }

  #footer(width: number): string {
    if (this.#hint.text && Date.now() < this.#hint.until) return dim(clip(this.#hint.text, width))
    const { snapshot } = this.#owner.link().conversation
    return snapshot ? footerRow(snapshot, width) : ''
  }

  #statusRows(width: number): string[] {
    return statusRows(this.#owner.link().conversation.snapshot?.facts ?? {}, width)
  }

  /** Loads the page above, and keeps in view what was in view. */
  async #showEarlier(): Promise<void> {
    const height = (): number => this.view.render(this.#tui.terminal.columns).length
    const before = height()
    if (!(await this.#owner.link().loadEarlier())) return
    const top = this.#scroll.scrollTop + height() - before
    this.#scroll.updateLayout(height(), this.#scroll.viewportHeight, () => this.redraw())
    this.#scroll.scrollTo(top)
  }
}

function isSlowCommand(item: Item): boolean {
  return (
    item.kind === 'tool' && !item.result && item.action?.command !== undefined && Date.now() - item.startedAt > SLOW_MS
  )
}

function rows(render: Component['render']): Component {
  return { render, invalidate() {} }
}

import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { attachmentsOf, mentionOfImage, wordsOf } from '../../client/attachments.ts'
import type { Prompts } from '../../client/prompts.ts'
import { describeMessage } from '../../client/transcript.ts'
import type { Exit } from '../../host/api.ts'
import { messageOf } from '../../lib/errors.ts'
import { isCommandLine } from '../../lib/slash-line.ts'
import { within } from '../../lib/time.ts'
import type { InboxMessage, OpenOptions } from '../agent/api.ts'
import type { SettingChanges } from '../sessions/api.ts'
import type { App } from './app-api.ts'
import { allCommands, runCommand } from './commands.ts'
import type { Submission } from './composer/composer.ts'
import { recentPrompts } from './composer/prompts.ts'
import { Recall } from './composer/recall.ts'
import type { TuiConfig } from './config.ts'
import { handleKey } from './keys.ts'
import { dockPrompts } from './prompts.ts'
import { Screen } from './screen.ts'
import type { TuiServices } from './services.ts'
import { dim } from './terminal/style.ts'
import { TerminalLink } from './terminal-link.ts'

const HISTORY = { sessions: 5, promptsEach: 20 }

/** Joins the screen to one session at a time. */
export class RunningApp implements App {
  readonly services: TuiServices
  readonly launch: TuiConfig['launch']
  readonly screen: Screen
  link: TerminalLink
  /** The changed settings that /new hands on from session to session. */
  carried: SettingChanges = {}
  /** The workspaces whose trust has been settled in this run. */
  readonly prepared = new Set<string>()
  readonly #prompts: Prompts
  readonly #recall = new Recall({
    load: () => this.#recallPrompts().catch(error => this.#report(error)),
    deliver: key => {
      handleKey(this, key)
      this.screen.redraw()
    },
  })
  #moving: Promise<unknown> = Promise.resolve()

  constructor(services: TuiServices, config: TuiConfig) {
    this.services = services
    this.launch = config.launch
    this.link = this.#linkTo({ cwd: services.host.workspace, ...config.launch.session })
    this.screen = new Screen({ link: () => this.link, onKey: key => this.#recall.push(key) }, config)
    this.screen.composer.onSend = submission => this.#submit(submission)
    this.screen.composer.completeFrom({
      commands: () => allCommands(this),
      mentions: async () => (await this.link.current?.mentions()) ?? [],
      files: async query => (await import('../../client/file-search.ts')).searchFiles(this.link.workspace, query),
    })
    this.#prompts = dockPrompts(this)
  }

  async start(): Promise<void> {
    const { host } = this.services
    const { prompt, images = [] } = this.launch
    const first = [prompt, ...images.map(mentionOfImage)].join(' ').trim()
    host.hooks.stopping.tapPromise('tui', exit => this.#leave(exit))
    for (const ending of ['end', 'error']) process.stdin.on(ending, () => host.exit({ code: 129 }))
    this.screen.composer.remember(prompt)
    this.screen.start()
    // Keys that were typed during the start are shown before anything else is loaded.
    await sleep(10)
    if (prompt) this.#submit({ text: first, typed: first })
    else if (first) this.screen.composer.restore(`${first} `)
    await this.link.session()
    for (const text of host.warnings) this.link.note({ kind: 'notice', text })
    host.hooks.warning.tap('tui', text => this.link.note({ kind: 'notice', text }))
    void this.#recall.load()
  }

  /** Runs what a key has set off, and shows a failure in the transcript. */
  attempt(work: () => Promise<unknown>, onFailure?: () => void): void {
    work()
      .catch(error => {
        this.#report(error)
        onFailure?.()
      })
      .finally(() => this.screen.redraw())
  }

  send({ text, typed }: Submission, mode: InboxMessage['mode']): Promise<void> {
    const { parts, problems } = attachmentsOf(typed, this.link.workspace)
    const words = wordsOf({ text, typed })
    for (const problem of [...words.problems, ...problems]) this.link.note({ kind: 'notice', text: problem })
    return this.link.send({ key: randomUUID(), content: [...words.parts, ...parts], mode })
  }

  run(line: string): Promise<void> {
    return runCommand(this, line)
  }

  async stop(): Promise<void> {
    const unsent = await this.link.stop()
    this.screen.composer.restore(unsent.map(({ content }) => describeMessage(content).text).join('\n'))
  }

  /** Leaves the present session, whose work goes on, once the other has opened. */
  moveTo(options: OpenOptions & { cwd: string }): Promise<void> {
    const move = async (): Promise<void> => {
      const [previous, next] = [this.link, this.#linkTo(options)]
      const activity = { label: 'Opening', since: Date.now() }
      previous.conversation.commands.add(activity)
      await next.session().finally(() => previous.conversation.commands.delete(activity))
      this.link = next
      if (previous.conversation.isWorking) {
        next.note({ kind: 'notice', text: 'The session that you left is still working; /resume returns to it.' })
      }
      this.screen.scrollToEnd()
      this.#show()
      await previous.close()
    }
    const moved = move()
    this.#moving = moved.catch(() => {})
    return moved
  }

  exit(): void {
    this.services.host.exit({ code: 0 })
  }

  /** Leaves in the middle of a question, so that nothing which waits for its answer goes on. */
  abandon(): Promise<never> {
    this.exit()
    return new Promise(() => {})
  }

  #report(error: unknown): void {
    this.link.note({ kind: 'problem', text: messageOf(error) })
  }

  #submit(submission: Submission): void {
    const { text } = submission
    const line = text.startsWith('!') ? `/run ${text.slice(1).trim()}` : text
    this.screen.scrollToEnd()
    this.attempt(
      async () => {
        // What is typed while a session opens is meant for that session.
        await this.#moving
        await (isCommandLine(line) ? runCommand(this, line, submission.typed) : this.send(submission, 'steer'))
      },
      () => this.screen.composer.restore(text),
    )
  }

  #linkTo(options: OpenOptions & { cwd: string }): TerminalLink {
    const prepare = async (): Promise<void> => {
      const { prepareWorkspace } = await import('./first-start.ts')
      await prepareWorkspace(this, options)
      this.attempt(() => this.#loadMarkdown())
    }
    const session = { ...options, flags: this.launch.hostFlags }
    return new TerminalLink({ hosts: this.services.hosts, session, prepare, onChange: () => this.#show() })
  }

  #show(): void {
    this.#prompts.show(this.link.conversation.snapshot, this.link.current)
    this.screen.attention.follow(this.link.conversation)
    this.screen.redraw()
  }

  /** Loaded while the Host starts, and after a pause, so that it delays neither that nor the first frame. */
  async #loadMarkdown(): Promise<void> {
    await sleep(30)
    this.screen.view.markdown = (await import('./views/markdown.ts')).markdownRows
    this.screen.view.invalidate()
  }

  async #recallPrompts(): Promise<void> {
    this.screen.composer.recall((await this.earlierPrompts(HISTORY)).reverse())
  }

  async earlierPrompts(reach: typeof HISTORY): Promise<string[]> {
    const { history, sessions } = this.services
    const { workspace } = this.link
    const { snapshot } = this.link.conversation
    const present = snapshot?.sessionId ?? this.launch.session.sessionId
    const others = (await history?.list({ workspace, limit: reach.sessions })) ?? []
    const ids = new Set([...(present ? [present] : []), ...others.map(({ id }) => id)])
    return [...ids].flatMap(id => recentPrompts(sessions.log(id), reach.promptsEach))
  }

  async #leave({ code }: Exit): Promise<void> {
    const { conversation } = this.link
    if (code === 0) await this.screen.drainInput()
    this.screen.stop()
    const { transcript, waiting, isWorking } = conversation
    const isUsed = waiting.length > 0 || conversation.hasEarlier || transcript.items.some(({ kind }) => kind === 'user')
    await within(4000, this.link.close())
    const { snapshot } = conversation
    const answer = transcript.lastAnswer()
    const lines = answer ? [...this.screen.view.markdown(answer, { width: process.stdout.columns }), ''] : []
    if (snapshot && isUsed) {
      if (snapshot.approvals.length > 0) lines.push(dim('An approval is waiting.'))
      else if (snapshot.facts.questions) lines.push(dim('A question is waiting.'))
      else if (isWorking || waiting.length > 0) lines.push(dim('The work goes on.'))
      lines.push(`${dim('To resume:')} dscode --resume ${snapshot.sessionId}`)
    }
    this.services.host.stdout.write(lines.map(line => `${line}\n`).join(''))
  }
}

import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import type { HostService } from '../../host/api.ts'
import { messageOf } from '../../lib/errors.ts'
import { plainText } from '../../lib/terminal-text.ts'
import type { Tasks } from './tasks.ts'
import { exitCodeFor, type Turn, type Turns } from './turns.ts'
import { outcome, routeOf } from './wording.ts'

const POLL_MS = 100

interface Dependencies {
  host: HostService
  tasks: Tasks
  turns: Turns
}

/** Shows a task from its stored output, so it looks the same whichever process runs it. */
export class Monitor {
  readonly #deps: Dependencies
  #position = 0
  #route = ''

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async begin(turn: Omit<Turn, 'onRoute'>): Promise<number> {
    this.#position = this.#deps.tasks.output(turn.name, 0).at(-1)?.seq ?? 0
    await this.#run(turn)
    return this.#converse(turn.name)
  }

  async attach(name: string, { prompts }: { prompts: boolean }): Promise<number> {
    await this.#follow(name)
    return prompts ? this.#converse(name) : exitCodeFor(this.#deps.tasks.get(name))
  }

  async #run(turn: Omit<Turn, 'onRoute'>): Promise<void> {
    let following: Promise<void> | undefined
    const onRoute = (): void => {
      following = this.#follow(turn.name)
    }
    await this.#deps.turns.run({ ...turn, onRoute })
    await following
  }

  async #follow(name: string): Promise<void> {
    const { tasks } = this.#deps
    for (; ; await sleep(POLL_MS)) {
      // The state is read first, so that no output can come after it unseen.
      const task = tasks.get(name)
      if (this.#route !== routeOf(task)) this.#show(`${routeOf(task)}\n`)
      this.#route = routeOf(task)
      for (const { seq, text } of tasks.output(name, this.#position)) {
        this.#position = seq
        this.#show(text)
      }
      if (task.state === 'running') continue
      return this.#show(task.state === 'idle' ? '' : `${outcome(task)}\n`)
    }
  }

  async #converse(name: string): Promise<number> {
    this.#show('Type a follow-up, or /exit to leave.')
    for (let line = await this.#ask(); line !== '/exit'; line = await this.#ask()) {
      if (/^\/\w*$/.test(line)) this.#show('The only command is /exit.')
      else if (line) await this.#followUp(name, line)
    }
    const { state } = this.#deps.tasks.get(name)
    this.#show(`The task is ${state}. Return to it with "dscode sidecar --task-id ${name} --attach".`)
    return 0
  }

  async #followUp(name: string, prompt: string): Promise<void> {
    const resume = this.#deps.tasks.get(name).threadId !== undefined
    await this.#run({ name, resume, prompt }).catch(error => this.#show(messageOf(error)))
  }

  /** The terminal is raw only at the prompt, so that Ctrl-C during a turn stops it. */
  #ask(): Promise<string> {
    const reader = createInterface({ input: process.stdin, output: process.stderr, prompt: 'deepseek > ' })
    const lines: string[] = []
    reader.prompt()
    return new Promise(resolve => {
      // The lines of a paste come together, and are one message.
      reader.on('line', line => lines.push(line) === 1 && setImmediate(finish))
      reader.on('close', () => resolve('/exit'))
      function finish(): void {
        resolve([...lines, reader.line].join('\n').trim())
        reader.close()
      }
    })
  }

  #show(text: string): void {
    this.#deps.host.stdout.write(`${plainText(text)}\n`)
  }
}

import { join } from 'node:path'
import { onTestFinished, type TestContext } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { requireProgram } from '../support/programs.ts'
import { BIN, project, startModel } from '../support/project.ts'
import { openTerminal, type TerminalOptions } from '../support/terminal.ts'

export const KEYS = {
  escape: '\x1b',
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
}
export const READY = 'enter confirm'

interface OpenOptions extends Partial<TerminalOptions> {
  /** A shell script, in which `"$@"` is the command. */
  shell?: string
}

/** A project, a scripted model, and terminals to run the built command in. */
export async function desk(context: TestContext, script: ScriptStep | ScriptStep[], files = {}) {
  requireProgram(context, 'python3')
  const place = project(files)
  const model = await startModel(script)
  const env = { ...place.env, DEEPSEEK_BASE_URL: model.url }

  /** The detached Hosts that own a session. */
  function hostPids() {
    const owners = place.exists(join(place.home, 'state.sqlite3')) ? place.query('SELECT owner FROM sessions') : []
    return [...new Set(owners.filter(({ owner }) => owner).map(({ owner }) => Number.parseInt(owner, 10)))]
  }
  onTestFinished(() => {
    for (const pid of hostPids()) {
      try {
        process.kill(pid, 'SIGKILL')
      } catch {}
    }
  })

  function open(args: string[] = ['--trust'], { shell, ...options }: OpenOptions = {}) {
    const command = [process.execPath, BIN, ...args]
    const terminal = openTerminal(shell ? ['sh', '-c', shell, 'sh', ...command] : command, {
      cwd: place.cwd,
      ...options,
      env: { ...env, ...options.env },
    })
    onTestFinished(async () => {
      terminal.hangUp()
      await terminal.exited
    })
    return {
      ...terminal,
      ready: () => terminal.shows(/Ask anything.*\n─+\n.*context/),
      idle: () => terminal.hides('esc to stop'),
      /** Types a line, and presses Enter once it is on the screen. */
      async enter(line: string) {
        terminal.type(line)
        await terminal.until(screen => screen.includes(`─\n› ${line}`), `the draft ${line}`)
        terminal.type('\r')
        await terminal.until(screen => !screen.includes(`─\n› ${line}`), `${line} to be sent`)
      },
    }
  }

  /** The user's messages in the latest request, each as JSON. */
  const sent = () =>
    (model.requests.at(-1)?.messages ?? [])
      .filter(({ role }) => role === 'user')
      .map(({ content }) => JSON.stringify(content))

  return { ...place, model, open, sent, hostPids }
}

/** A step of the model's script that waits until the test lets it go on. */
export function gate() {
  let open = () => {}
  const opened = new Promise<void>(resolve => {
    open = resolve
  })
  return { open, opened }
}

/** The raw chunk of a streamed reply. */
export function chunk(delta: object, finish: string | null = null) {
  return `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`
}

import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, type TestContext } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { calls, project, says } from '../support/project.ts'

export const bash = (command: string, more = {}) => calls('bash', { command, ...more })

/** Starts a process that stays, and returns at once. */
export const LINGER = 'sleep 300 >/dev/null 2>&1 & :'
export const IS_LINGERING = 'ps -eo comm | grep -qx sleep && echo alive || echo gone'

export function requireSandbox(context: TestContext) {
  requireProgram(context, 'bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true'])
}

/** A repository with one commit, whose owner has a git identity. */
export function repository(context: TestContext, files = {}) {
  requireSandbox(context)
  const here = project({
    'README.md': 'Hello.\n',
    '../user/.gitconfig': '[user]\nname = Ada\nemail = ada@example.com\n[commit]\ngpgsign = false\n',
    ...files,
  })
  here.git('init', '-b', 'main')
  here.git('add', '-A')
  here.git('commit', '-m', 'First')
  return here
}

/** One turn in which nobody approves anything. A string is a command. */
export async function unattended(here, steps, args = [], options = {}) {
  const script = [...steps.map(step => (typeof step === 'string' ? bash(step) : step)), says('Done.')]
  const run = await here.run(['exec', '--json', '--trust', ...args, 'Do the task.'], { script, ...options })
  expect(run.code, run.stdout + run.stderr).toBe(0)
  return { run, outputs: run.toolResults.map(result => result.output.trimEnd()), notices: run.notices.join('\n') }
}

/** Runs commands from a file, so that only the sandbox stands in their way, and not a reading of their text. */
export function scripts(here) {
  let count = 0
  return (text: string) => `sh ${here.write(`scripts/${++count}.sh`, text)}`
}

/** Makes the tree so large that the search which follows a command is put off. */
export function growTree(here) {
  for (let folder = 0; folder < 3000; folder++) mkdirSync(join(here.cwd, `src/${folder}`), { recursive: true })
}

/** A front end that runs a turn for each file, and writes the file as the user would the moment that turn is over. */
export const writesAfterTurns = (...files: string[]) => `import { writeFileSync } from 'node:fs'
export default {
  needs: ['agent'],
  setup({ agent, host }) {
    host.hooks.ready.tapPromise('test', async () => {
      const session = await agent.open({})
      for (const file of ${JSON.stringify(files)}) {
        agent.send({ session, actor: 'user', content: 'Go.' })
        await agent.idle(session)
        writeFileSync(file, 'Mine.')
      }
      host.exit({ code: 0 })
    })
  },
}`

/** A command that waits until the user has done something, and then goes on with `after`. */
export function whileCommandWaits(here, user: () => unknown, after = ':') {
  const [waiting, done] = ['waiting', 'done'].map(name => join(here.cwd, `.git/${name}-${randomUUID()}`))
  return () => {
    const poll = setInterval(async () => {
      if (!existsSync(waiting)) return
      clearInterval(poll)
      await user()
      writeFileSync(done, '')
    }, 10)
    onTestFinished(() => clearInterval(poll))
    return bash(`sh -c 'touch "$0"; until [ -e "$1" ]; do sleep 0.01; done' ${waiting} ${done}; ${after}`)
  }
}

/** The command that a notice gives for restoring what was set aside. */
export const restoreCommands = (notices: string) =>
  [...notices.matchAll(/To restore it, run `(.*?)`/g)].map(([, command]) => command)

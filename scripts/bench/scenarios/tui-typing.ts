import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'
import type { TestTerminal } from '../../../test/support/terminal.ts'
import { median } from '../measure.ts'
import type { Row, Scenario, Seat } from '../scenario.ts'
import { inTerminal } from '../terminal.ts'

const MESSAGES = 5000
const KEYS = 60

const FILLER = `export default {
  needs: ['agent'],
  setup({ agent }) {
    agent.hooks.turnDone.tap('filler', (_, { session }) => {
      for (let n = 0; n < ${MESSAGES / 2}; n++) {
        const say = text => [{ type: 'text', text }]
        const answer = say('Answer ' + n + ' has **bold** text,\\n\\n- a list\\n- and \`code\`.')
        session.append({ type: 'user', actor: 'user', data: { key: 'k' + n, content: say('Question ' + n) } })
        session.append({ type: 'assistant', actor: 'model', data: { content: answer, finish: 'stop' } })
      }
    })
  },
}`

async function makeLongSession({ home, cwd, env, model, exec }: Seat): Promise<void> {
  const patch = join(home, 'filler.json')
  writeFileSync(join(home, 'filler.mjs'), FILLER)
  writeFileSync(patch, JSON.stringify([{ insert: [{ id: 'filler', name: './filler.mjs' }] }]))
  model.play([{ deltas: ['Ready.'] }])
  const [program = '', ...args] = exec('The very first message')
  const running = promisify(execFile)(program, [...args, '--patch', patch], { cwd, env })
  running.child.stdin?.end()
  await running
}

/** The median time from a key to its character on the screen. */
async function keyDelay(terminal: TestTerminal): Promise<number | undefined> {
  const delays: number[] = []
  await delay(500)
  for (let count = 1; count <= KEYS; count++) {
    const pressedAt = performance.now()
    terminal.type('§')
    await terminal.shows('§'.repeat(count))
    delays.push(performance.now() - pressedAt)
    await delay(30)
  }
  return median(delays)
}

/** The TUI loads a long session a page at a time, so the hard case is one that has been scrolled to its start. */
async function loadWholeSession(terminal: TestTerminal): Promise<void> {
  await terminal.shows(`Answer ${MESSAGES / 2 - 1}`)
  const paging = setInterval(() => terminal.type('\x1b[1;5H'), 50)
  await terminal.shows('The very first message').finally(() => clearInterval(paging))
  terminal.type('\x1b[1;5F')
  await terminal.shows(`Answer ${MESSAGES / 2 - 1}`)
}

export default {
  title: 'TUI',
  async run({ contestants, seat }) {
    const contestant = contestants.find(({ name }) => name === 'dscode')
    if (!contestant) return []
    const taken = await seat(contestant)
    await makeLongSession(taken)
    const long = await inTerminal(taken, ['--continue'], terminal =>
      loadWholeSession(terminal).then(() => keyDelay(terminal)),
    )
    const fresh = await inTerminal(taken, [], terminal => terminal.shows('context').then(() => keyDelay(terminal)))
    const row = (label: string, dscode?: number): Row => ({ label, unit: 'ms', values: { dscode } })
    return [row('a key in a new session', fresh), row('a key after 5,000 messages', long)]
  },
} satisfies Scenario

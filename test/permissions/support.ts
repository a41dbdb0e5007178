import { resultsOf } from '../files/steps.ts'
import { NO_SNAPSHOTS } from '../rewind/support.ts'
import { project, says } from '../support/project.ts'

export { read, reply, write } from '../files/steps.ts'

export const done = says('Done.')
export const bash = (command: string) => ['bash', { command }]
/** A call that is judged as `action`, and then does nothing. */
export const act = (action: object) => ['act', { action }]
export const unconfined = (command: string) => act({ effect: 'execute', command })
export const sandboxed = (command: string) => act({ effect: 'execute', command, sandboxed: true })

const ACT = `tools.add({ name: 'act', description: '', describe: args => args.action, run: () => 'ran' })`

/** A project with the `act` tool and no sandbox, where `answers` go to the first questions and the rest are refused. */
export function setUp(files = {}) {
  const p = project(files)
  function exec(script, args: string[] = [], { answers = [], setup = '', env = {}, trust = true } = {}) {
    const plugin = p.plugin(
      'act',
      `export default { needs: ['tools', 'agent', 'approvals', 'permissions', 'processes'],
        setup({ tools, agent, approvals, permissions, processes }) {
          ${ACT}
          const answers = ${JSON.stringify(answers)}
          agent.hooks.open.tap('answers', session => void session.subscribe(({ type, data }) => {
            if (type !== 'approval.asked' || answers.length === 0) return
            approvals.answer({ session, id: data.id, answer: answers.shift(), actor: 'user' })
          }))
          ${setup}
        } }`,
    )
    const noSandbox = p.patch([{ id: 'sandbox', disabled: true }, NO_SNAPSHOTS], 'no-sandbox.json')
    const flags = ['--json', ...(trust ? ['--trust'] : []), ...plugin, ...noSandbox, ...args]
    return p.run(['exec', ...flags, '--', 'Do the task.'], { script, env })
  }

  const questions = run => {
    const events = p.events(run.result.sessionId)
    return events.filter(({ type }) => type === 'approval.asked').map(({ data }) => data)
  }

  /** For each call: `asks`, `denied` without a question, or `runs`. */
  function fates(run) {
    const asked = questions(run).map(({ callId }) => callId)
    const latest = p.events(run.result.sessionId).filter(({ type }) => type === 'tool.result')
    return resultsOf(run).map(({ id }) => {
      const { denied } = latest.findLast(({ data }) => data.id === id).data
      return asked.includes(id) ? 'asks' : denied ? 'denied' : 'runs'
    })
  }

  /** Makes all the calls in one reply. Returns each beside what became of it, in the shape of `cases`. */
  async function judged(cases, args: string[] = [], options = {}) {
    // Three denials in a row would end the reply, so an invalid call, which is never judged, follows each case.
    const calls = cases.flatMap(([[name, given]], index) => [{ name, arguments: given }, { name: `none_${index}` }])
    const run = await exec([{ calls }, done], args, options)
    return fates(run)
      .filter((_, index) => index % 2 === 0)
      .map((fate, index) => [cases[index][0], fate])
  }

  return { ...p, exec, questions, fates, judged }
}

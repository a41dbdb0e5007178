import { existsSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { withNote } from '../../kit/content.ts'
import { JOBS_FIELD } from '../../kit/jobs.ts'
import { remaining } from '../../kit/remaining.ts'
import { isRecord } from '../../lib/records.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Session } from '../sessions/api.ts'
import type { Call, CallResult } from '../tools/api.ts'
import { bashTool, LASTING_BASH, MAX_TIMEOUT_SECONDS } from './bash-tool.ts'
import { jobTool } from './job-tool.ts'
import { ACTOR } from './jobs.ts'
import { isLasting, Shells } from './shells.ts'

export default definePlugin({
  name: 'shell',
  needs: ['tools', 'processes', 'secrets'],
  uses: ['agent', 'commands', 'status', 'terminals'],
  config: z.strictObject({
    /** The time limit of a command for which the model names none. */
    timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).default(120),
  }),
  setup({ tools, processes, secrets, agent, commands, status, terminals: provided }, { timeoutSeconds }) {
    const tell = (session: Session, text: string): void => agent?.tell({ session, topic: 'shell', text, actor: ACTOR })
    const shells = new Shells(tell)
    const terminals = provided?.isAvailable ? provided : undefined
    tools.add(bashTool({ processes, terminals, tools, shells, timeoutSeconds }))
    tools.add(jobTool(session => shells.jobsOf(session), { hasTerminals: terminals !== undefined }))
    tools.hooks.offer.tap('shell', (offered, session) =>
      isLasting(session) ? offered.map(tool => (tool.name === 'bash' ? LASTING_BASH : tool)) : offered,
    )
    tools.hooks.result.tap('shell', (result, call) => withStartOfPaths(result, call, shells.stateOf(call.session).cwd))

    commands?.add({
      name: 'jobs',
      description: 'Read or stop the commands that run in the background',
      usage: '[ID | stop ID]',
      isFallback: true,
      run: async ({ session, args }) =>
        (await import('./commands.ts')).runJobs(shells.jobsOf(session), args, secrets.mask),
    })
    commands?.add({
      name: 'background',
      description: "Let the model's running command go on as a job",
      isFallback: true,
      run: async ({ session }) => (await import('./commands.ts')).sendToBackground(shells.jobsOf(session)),
    })
    status?.add({ label: JOBS_FIELD })

    function showCount(session: Session, count: number): void {
      status?.set({ session, label: JOBS_FIELD, text: count > 0 ? `${count} running` : undefined })
    }

    /** The model would otherwise go on as if it were still in the folder that it had moved to. */
    function restart(session: Session): void {
      shells.restart(session)
      if (remaining(session).last({ type: 'shell.state' })?.data.fresh !== false) return
      const lost = isLasting(session) ? 'variables and functions' : 'exports'
      tell(session, `The shell has restarted in ${session.cwd}, without your earlier ${lost}.`)
      session.append({ type: 'shell.state', actor: ACTOR, data: { fresh: true } })
    }

    agent?.hooks.open.tap('shell', session => {
      restart(session)
      shells.reportLostJobs(session)
      showCount(session, 0)
      session.subscribe(({ type, data }) => {
        if (type === 'epoch' && data.reason === 'rewind') restart(session)
        else if (type === 'shell.jobs') queueMicrotask(() => showCount(session, data.running.length))
      })
    })
    agent?.hooks.close.tap({ name: 'shell', stage: STAGE.announceJobs }, session => shells.close(session))
  },
})

/** After `cd`, a model may take a file tool's relative path to start where the shell is. */
function withStartOfPaths(result: CallResult, call: Call, shellFolder: string): CallResult {
  const { session, action, arguments: args, parent } = call
  const [place] = action.writes ?? action.reads ?? []
  const path = isRecord(args) && typeof args.path === 'string' ? args.path : ''
  if (shellFolder === session.cwd || !place || parent || isAbsolute(path)) return result
  const isPlain = !action.writes && result.ok && !(path && existsSync(join(shellFolder, path)))
  if (isPlain) return result
  const note = `[That is ${place}. This tool's paths start at ${session.cwd}, not where the shell is.]`
  return { ...result, content: withNote(result.content, note) }
}

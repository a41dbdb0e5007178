import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { remaining } from '../../kit/remaining.ts'
import type { Session } from '../sessions/api.ts'
import { bashTool, MAX_TIMEOUT_SECONDS } from './bash-tool.ts'
import { jobTool } from './jobs.ts'
import { Shells } from './shells.ts'

export default definePlugin({
  name: 'shell',
  needs: ['tools', 'processes'],
  uses: ['agent'],
  config: z.strictObject({ timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).default(120) }),
  setup({ tools, processes, agent }, { timeoutSeconds }) {
    const shells = new Shells()
    tools.add(bashTool({ processes, shells, timeoutSeconds }))
    tools.add(jobTool(session => shells.jobsOf(session)))

    /** The model would otherwise go on as if it were still in the folder that it had moved to. */
    function restart(session: Session): void {
      shells.restart(session)
      if (remaining(session).last({ type: 'shell.state' })?.data.fresh !== false) return
      const text = `The shell has restarted in ${session.cwd}, without your earlier exports.`
      agent?.tell({ session, topic: 'shell', text, actor: 'plugin:shell' })
      session.append({ type: 'shell.state', actor: 'plugin:shell', data: { fresh: true } })
    }

    agent?.hooks.open.tap('shell', session => {
      restart(session)
      session.subscribe(({ type, data }) => type === 'epoch' && data.reason === 'rewind' && restart(session))
    })
  },
})

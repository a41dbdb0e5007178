import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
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

    // After a resume the model would otherwise go on as if it were still in the folder that it had moved to.
    agent?.hooks.open.tap('shell', session => {
      if (session.last({ type: 'shell.state' })?.data.fresh !== false) return
      const text = `The shell has restarted in ${session.cwd}, without your earlier exports.`
      agent.tell({ session, topic: 'shell', text, actor: 'plugin:shell' })
      session.append({ type: 'shell.state', actor: 'plugin:shell', data: { fresh: true } })
    })
  },
})

import { basename } from 'node:path'
import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Session } from '../sessions/api.ts'

const FILE = 'AGENTS.md'
const BRIEF = `${FILE} is given to every coding agent that works here. Read the README, the build and CI files and a little of the code, and draft it:
- the exact commands to build, lint and test, and to run one test, as the repository's own files give them;
- the layout, where the names do not already tell it;
- conventions and traps that a newcomer could not guess.
Keep it under 60 lines. Leave out general advice, and all that you have not seen for yourself. If the file exists, keep what still holds.
It takes the place of CLAUDE.md, so if there is one, begin with the line @CLAUDE.md and do not repeat it. Take over what applies from other agents' rule files.
Change no other file. Save it with a file tool, not a command, so that the user is shown it for approval. If that is denied, give the draft as your answer.`

export default definePlugin({
  needs: ['agent', 'tools', 'commands'],
  config: noConfig,
  setup({ agent, tools, commands }) {
    const drafting = new WeakSet<Session>()
    commands.add({
      name: 'init',
      description: `Draft ${FILE} from the repository, for your approval`,
      usage: '[what to stress]',
      isFallback: true,
      run({ session, args }) {
        drafting.add(session)
        agent.tell({ session, topic: 'init', text: BRIEF, actor: 'plugin:init' })
        return { send: `Draft ${FILE} for this repository. ${args}`.trim() }
      },
    })
    // The policy asks too, but not under full access or an allow rule.
    tools.hooks.guard.tap('init', ({ session, action }) =>
      drafting.has(session) && action.writes?.some(path => basename(path) === FILE)
        ? { decision: 'ask', reason: 'This is the draft for you to approve.' }
        : undefined,
    )
    agent.hooks.turnDone.tap('init', (_ending, { session }) => void drafting.delete(session))
  },
})

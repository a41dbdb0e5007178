import { definePlugin } from '../../host/plugin.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Session } from '../sessions/api.ts'
import type { ChildAgent } from './api.ts'
import { SPAWN } from './arguments.ts'
import { ChildRecords } from './child-records.ts'
import { config as schema } from './config.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import type { RunningChildren } from './running-children.ts'
import { addTools } from './tools.ts'

const ULTRA =
  `Delegate: give independent deps of the task to sub-agents (${SPAWN}) that work side by side, each with a complete brief. ` +
  'Verify: check what they report, run the tests, and have a fresh sub-agent review your changes before you finish.'
/** Reports go in before compaction measures a request, and are awaited before anything else judges a turn's end. */
const EARLY = { name: 'subagents', stage: STAGE.awaitSubagents }

export default definePlugin({
  needs: [
    'store',
    'sessions',
    'secrets',
    'models',
    'processes',
    'permissions',
    'tools',
    'transactions',
    'commands',
    'agent',
  ],
  uses: ['history'],
  config: schema,
  setup(context, config) {
    const { store, sessions, tools, commands, agent } = context
    const records = new ChildRecords(store)
    const deps: Dependencies = { ...context, config, records }
    /** Absent until a session has a child. */
    let running: RunningChildren | undefined

    async function load(): Promise<RunningChildren> {
      const { RunningChildren } = await import('./running-children.ts')
      running ??= new RunningChildren(deps)
      return running
    }

    function factsOf(parent: Session): ChildAgent[] {
      return records.of(parent.id).map(child => {
        const { name, task, sessionId, status } = child
        return { name, task, sessionId: sessionId ?? undefined, status, activity: running?.activityOf(child) }
      })
    }

    addTools(deps, load)
    agent.addFacts(session => {
      const agents = factsOf(session)
      return agents.length > 0 ? { agents } : {}
    })
    agent.addPromptSection({
      name: 'subagents',
      text: session =>
        session.settings.effort === 'ultra' && tools.list(session).some(({ name }) => name === SPAWN)
          ? ULTRA
          : undefined,
    })
    agent.hooks.open.tapPromise('subagents', async session => {
      if (records.of(session.id).some(({ status }) => status === 'working')) await (await load()).recover(session)
    })
    agent.hooks.step.tap(EARLY, ({ session }) => {
      const text = records.unheard(session.id)
      if (text) agent.tell({ session, topic: 'sub-agents', text, actor: ACTOR })
    })
    sessions.hooks.commit.tap('subagents', ({ type, actor }, session) => {
      if (type === 'context' && actor === ACTOR) records.markHeard(session.id)
    })
    agent.hooks.turnEnd.tapPromise(
      EARLY,
      async ({ session, signal }) => (await running?.wait(session, { signal })) || undefined,
    )
    agent.hooks.turnDone.tapPromise(EARLY, async (_, { session }) => running?.stopAll(session))
    agent.hooks.close.tapPromise(EARLY, async session => running?.stopAll(session))
    commands.add({
      name: 'agents',
      description: 'Show the sub-agents, stop one, or deal with its worktree',
      usage: '[stop|diff|apply|discard NAME]',
      run: async command => (await import('./command.ts')).runAgents(deps, await load(), command),
    })
  },
})

import type { Action } from '../approvals/api.ts'
import { MANAGE, type ManageArgs, SPAWN, type SpawnArgs } from './arguments.ts'
import { programNamed } from './config.ts'
import type { Dependencies } from './dependencies.ts'
import type { RunningChildren } from './running-children.ts'
import { manageSynonyms, spawnSynonyms } from './synonyms.ts'

const text = { type: 'string' }

export function addTools({ tools, config }: Dependencies, running: () => Promise<RunningChildren>): void {
  const programs = Object.keys(config.programs)

  function describeSpawn({ name, task, program, worktree }: SpawnArgs): Action {
    if (!program) return { effect: 'session', summary: `${name}: ${task}` }
    const command = programNamed(config, program).command.join(' ')
    const preview = `Runs outside the sandbox, in ${worktree ? 'a worktree' : 'the workspace'}: ${command}\n\n${task}`
    return { effect: 'execute', summary: `${name} (${program}): ${task}`, preview }
  }

  tools.add<SpawnArgs>({
    name: SPAWN,
    description:
      'Start a sub-agent in the background (5 at once). Its report comes as a message. It knows only its task, unless fork gives it this conversation. worktree: it edits a separate copy, and you apply its diff.',
    parameters: {
      type: 'object',
      properties: {
        name: text,
        task: text,
        model: text,
        effort: { type: 'string', enum: ['off', 'low', 'medium', 'high', 'max'] },
        preset: text,
        fork: { type: 'boolean' },
        worktree: { type: 'boolean' },
        ...(programs.length > 0 && {
          program: { type: 'string', enum: programs, description: 'An external agent to run instead' },
        }),
      },
      required: ['name', 'task'],
    },
    synonyms: spawnSynonyms,
    refusesUnknown: true,
    describe: describeSpawn,
    run: async (args, context) => (await running()).spawn(args, context),
  })
  tools.add<ManageArgs>({
    name: MANAGE,
    description:
      "Manage sub-agents. wait: for the named one, or any. message: send it text. apply: its worktree's diff.",
    parameters: {
      type: 'object',
      properties: { action: { type: 'string', enum: ['wait', 'message', 'list', 'stop', 'apply'] }, name: text, text },
      required: ['action'],
    },
    synonyms: manageSynonyms,
    refusesUnknown: true,
    describe: async (args, context) => (await import('./manage.ts')).describe(await running(), args, context),
    run: async (args, context) => (await import('./manage.ts')).run(await running(), args, context),
  })
  tools.hooks.offer.tap('subagents', (offered, session) =>
    session.parent ? offered.filter(({ name }) => name !== SPAWN && name !== MANAGE) : offered,
  )
}

import type { Command } from '../../kit/command-api.ts'
import { commandGroup, frontEnd } from '../../kit/define-command.ts'

const json = { type: 'boolean', describe: 'Print JSON' } as const
// Unlike admin commands, these start every plugin: there is no other way to know its tools.
const wholeHost = { overlay: 'run.yml', opensSession: true, reservesStdout: true, resumes: false }

const list = frontEnd({
  ...wholeHost,
  usage: 'list',
  describe: 'List the tools that a session here would have',
  examples: ['dscode tool list --json'],
  flags: { json },
  perform: async trial => (await import('./trial.ts')).listTools(trial),
})

const call = frontEnd({
  ...wholeHost,
  usage: 'call <name> [json]',
  describe: 'Call a tool through validation, policy and guards, with no model',
  examples: [`dscode tool call read '{"path":"README.md"}'`],
  flags: { json, 'approve-all': { type: 'boolean', describe: 'Answer yes if the call needs approval' } },
  perform: async trial => (await import('./trial.ts')).callTool(trial, { approveAll: trial.args['approve-all'] }),
})

export const toolsCommands: Command[] = [
  commandGroup({ usage: 'tool', describe: 'Try tools without a model', commands: [list, call] }),
]

import { choiceFlag } from '../../lib/flags.ts'
import { TEMPLATES } from './templates.ts'

export const scope = choiceFlag('scope', {
  describe: "Your own mcp.json, or the project's .mcp.json",
  choices: ['user', 'project'],
})
export const settings = {
  approval: choiceFlag('approval', { describe: 'Which calls ask', choices: ['prompt', 'writes', 'auto'] }),
  sandbox: {
    type: 'boolean',
    describe: "Run it in the sandbox. A project's servers are, unless you pass --no-sandbox",
  },
} as const

export const addFlags = {
  url: { type: 'string', describe: 'The address of a remote server' },
  transport: choiceFlag('transport', { describe: 'How to talk to --url', choices: ['http', 'sse'] }),
  template: { type: 'string', describe: `A well-known server: ${TEMPLATES.map(({ id }) => id).join(', ')}` },
  scope,
  trust: { type: 'boolean', describe: 'Trust the workspace, as --scope project needs' },
  ...settings,
  env: { type: 'string', array: true, describe: 'NAME=VALUE for the server, or NAME to pass on yours' },
  header: { type: 'string', array: true, describe: '"Name: value" for each request' },
  'credential-env': { type: 'string', array: true, describe: "NAME=CONNECTION: give it that connection's key" },
  command: { type: 'string', array: true, describe: 'The program. Put it last: all that follows goes to the server' },
} as const

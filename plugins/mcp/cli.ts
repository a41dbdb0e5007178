import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { addFlags, scope, settings } from './flags.ts'

const admin = () => import('./admin.ts')
const needs = ['mcp', 'packages', 'config', 'providers'] as const
const needsToStart = [...needs, 'sandbox'] as const

const commands = [
  adminCommand({
    usage: 'list',
    describe: 'List the servers, without starting any',
    examples: ['dscode mcp list --json'],
    needs,
    run: async context => (await admin()).list(context),
  }),
  adminCommand({
    usage: 'add <name>',
    describe: 'Add a server',
    examples: [
      'dscode mcp add db --approval writes --command node server.js --port 0',
      `dscode mcp add docs --url https://example.com/mcp --header 'Authorization: Bearer \${DOCS_TOKEN}'`,
    ],
    flags: addFlags,
    restFlag: 'command',
    needs,
    run: async context => (await admin()).add(context),
  }),
  adminCommand({
    usage: 'remove <name>',
    describe: 'Remove a server, with its pins and its login',
    examples: ['dscode mcp remove db'],
    flags: { scope },
    needs,
    run: async context => (await admin()).remove(context, context.args.scope),
  }),
  adminCommand({
    usage: 'enable <name>',
    describe: 'Turn a server on, or change how far you trust it',
    examples: ['dscode mcp enable db', 'dscode mcp enable db --approval writes --no-sandbox'],
    flags: settings,
    needs,
    async run(context) {
      const { approval, sandbox } = context.args
      return (await admin()).setEnabled(context, { enabled: true, approval, sandbox })
    },
  }),
  adminCommand({
    usage: 'disable <name>',
    describe: 'Turn a server off',
    examples: ['dscode mcp disable db'],
    needs,
    run: async context => (await admin()).setEnabled(context, { enabled: false }),
  }),
  adminCommand({
    usage: 'test <name>',
    describe: 'Start a server, show what it offers, and stop it',
    examples: ['dscode mcp test db'],
    needs: needsToStart,
    run: async context => (await admin()).test(context),
  }),
  adminCommand({
    usage: 'approve <name>',
    describe: 'Show how its tools have changed since they were pinned, and accept that',
    examples: ['dscode mcp approve db'],
    flags: { yes: { type: 'boolean', alias: 'y', describe: 'Ask no question, even in a terminal' } },
    needs: needsToStart,
    run: async context => (await admin()).approve(context, context.args.yes),
  }),
  adminCommand({
    usage: 'login <name>',
    describe: 'Sign in to a remote server with OAuth',
    examples: ['dscode mcp login docs'],
    flags: { browser: { type: 'boolean', default: true, describe: 'Open the address; --no-browser only prints it' } },
    needs,
    run: async context => (await admin()).login(context),
  }),
  adminCommand({
    usage: 'logout <name>',
    describe: 'Forget the login to a server',
    examples: ['dscode mcp logout docs'],
    needs,
    run: async context => (await admin()).logout(context),
  }),
]

export const mcpCommands: Command[] = [commandGroup({ usage: 'mcp', describe: 'Manage MCP servers', commands })]

import { adminCommand, commandGroup, sessionFlags } from '../../kit/define-command.ts'
import { usageError } from '../../lib/errors.ts'
import { choiceFlag } from '../../lib/flags.ts'
import { realFolder } from '../../lib/folder.ts'
import { expandHome } from '../../lib/paths.ts'
import { FULL_ACCESS, PRESETS } from './presets.ts'
import { requireWellFormed } from './well-formed.ts'

const list = (describe: string) => ({ type: 'string', array: true, describe: `${describe} (repeatable)` }) as const

export const permissionsFlags = sessionFlags({
  title: 'Permissions',
  flags: {
    permission: choiceFlag('permission', { describe: 'What may run unasked', choices: PRESETS }),
    access: choiceFlag('access', { describe: 'Alias of --permission', choices: ['read-only', 'ask', 'full-access'] }),
    'add-dir': list('Also work and write in this folder'),
    allow: list('Run unasked: TOOL or TOOL(PATTERN)'),
    deny: list('Refuse: TOOL or TOOL(PATTERN)'),
    ask: list('Always ask first: TOOL or TOOL(PATTERN)'),
    'allow-host': list('Let commands and web_fetch reach a host'),
    'allow-private-host': list('As --allow-host, for one host at a private address, such as a package mirror'),
    'pass-env': list('Let commands see a secret-looking variable'),
  },
  apply(args) {
    const alias = args.access === 'full-access' ? FULL_ACCESS : args.access
    if (alias && args.permission && alias !== args.permission) {
      throw usageError('--permission and --access disagree.', 'Give only one.')
    }
    const settings = {
      permission: args.permission ?? alias,
      addDirs: args['add-dir']?.map(path => realFolder(expandHome(path), 'Give --add-dir a folder that exists.')),
      allow: args.allow,
      deny: args.deny,
      ask: args.ask,
      allowHosts: args['allow-host'],
      allowPrivateHosts: args['allow-private-host'],
      passEnv: args['pass-env'],
    }
    // Here too, for a command that stores the flags and opens no session.
    requireWellFormed(settings)
    return { settings: Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) }
  },
})

export const permissionsCommands = [
  commandGroup({
    usage: 'permissions',
    describe: 'List and revoke what is always allowed in a project',
    commands: [
      adminCommand({
        usage: 'list',
        describe: "List this project's grants",
        examples: ['dscode permissions list'],
        needs: ['store'],
        run: async context => (await import('./admin.ts')).list(context),
      }),
      adminCommand({
        usage: 'revoke [rule]',
        describe: 'Take back a grant, so that it asks again',
        examples: ["dscode permissions revoke 'bash(npm test *)'", 'dscode permissions revoke --all'],
        flags: { all: { type: 'boolean', describe: "Take back all of this project's grants" } },
        needs: ['store'],
        run: async context => (await import('./admin.ts')).revoke(context),
      }),
    ],
  }),
]

import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { choiceFlag, numberFlag } from '../../lib/flags.ts'

const needs = ['memory'] as const
const scope = choiceFlag('scope', { describe: 'Whose notes', choices: ['project', 'user'] })
const version = (flag: string, describe: string) => numberFlag(flag, { describe, whole: true })
const manage = () => import('./manage.ts')

export const memoryCommands: Command[] = [
  commandGroup({
    usage: 'memory',
    describe: 'See and change the notes that outlast a session',
    commands: [
      adminCommand({
        usage: 'list',
        describe: "List this project's notes and your own",
        examples: ['dscode memory list --all'],
        flags: { scope, all: { type: 'boolean', describe: 'Include expired and deleted notes' } },
        needs,
        run: async ({ services, args, print }) => print((await manage()).list(services.memory, args)),
      }),
      adminCommand({
        usage: 'show <name>',
        describe: 'Print a note',
        examples: ['dscode memory show testing', 'dscode memory show testing --at 1'],
        flags: { scope, at: version('at', 'The version to print') },
        needs,
        run: async ({ services, args, positional, print }) =>
          print((await manage()).show(services.memory, { name: positional('name'), scope: args.scope }, args.at)),
      }),
      adminCommand({
        usage: 'edit <name>',
        describe: 'Change or create a note in $EDITOR',
        examples: ['dscode memory edit testing', 'dscode memory edit style --scope user --file style.md'],
        flags: { scope, file: { type: 'string', describe: 'Take the text from this file instead' } },
        needs,
        async run({ services, args, positional, print }) {
          const { edit } = await import('./edit.ts')
          print(edit(services.memory, { name: positional('name'), scope: args.scope }, args.file))
        },
      }),
      adminCommand({
        usage: 'history <name>',
        describe: "List a note's versions, and who wrote each",
        examples: ['dscode memory history testing'],
        flags: { scope },
        needs,
        run: async ({ services, args, positional, print }) =>
          print((await manage()).history(services.memory, { name: positional('name'), scope: args.scope })),
      }),
      adminCommand({
        usage: 'revert <name> [to]',
        describe: "Undo a note's latest change, or bring back an expired note",
        examples: ['dscode memory revert testing', 'dscode memory revert testing 1'],
        flags: { scope, to: version('to', 'The version to go back to') },
        needs,
        run: async ({ services, args, positional, print }) =>
          print((await manage()).revert(services.memory, { name: positional('name'), scope: args.scope }, args.to)),
      }),
      adminCommand({
        usage: 'forget <name>',
        describe: 'Take a note out of use',
        examples: ['dscode memory forget testing', 'dscode memory forget testing --purge'],
        flags: { scope, purge: { type: 'boolean', describe: 'Erase its versions too, for good' } },
        needs,
        run: async ({ services, args, positional, print }) =>
          print((await manage()).forget(services.memory, { name: positional('name'), scope: args.scope }, args)),
      }),
    ],
  }),
]

import type { Command, Flags } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { definitionFlags, type Loop, pageFlags, updateFlags } from './flags.ts'

const needs = ['automations', 'trust', 'runner', 'history', 'backup'] as const

function withStored<F extends Flags>(own: F, { storedGroups }: Loop): F {
  return Object.assign({}, own, ...storedGroups.map(({ flags }) => flags))
}

export const automationsCommands = (loop: Loop): Command[] => [
  commandGroup({
    usage: 'automation',
    describe: 'Look after goals that run on a schedule or on request',
    commands: [
      adminCommand({
        usage: 'create <name>',
        describe: 'Store a goal, with its schedule and what its runs may do',
        examples: [
          'dscode automation create nightly --workspace . --prompt "fix what fails" --schedule cron --cron "0 3 * * *" --test-cmd "npm test"',
        ],
        flags: withStored(definitionFlags, loop),
        needs,
        run: async context => (await import('./admin.ts')).create(context, loop),
      }),
      adminCommand({
        usage: 'list',
        describe: 'List the automations of every project, or of --workspace',
        examples: ['dscode automation list'],
        flags: { ...pageFlags, retired: { type: 'boolean', describe: 'List the deleted ones in place of the others' } },
        needs,
        run: async context => (await import('./admin.ts')).list(context),
      }),
      adminCommand({
        usage: 'show <id>',
        describe: 'Show one, by name or id',
        examples: ['dscode automation show nightly'],
        needs,
        run: async context => (await import('./admin.ts')).show(context),
      }),
      adminCommand({
        usage: 'update <id>',
        describe: 'Change what the flags name, and keep the rest',
        examples: ['dscode automation update nightly --cron "0 4 * * *" --unset test-cmd'],
        flags: withStored(updateFlags, loop),
        needs,
        run: async context => (await import('./admin.ts')).update(context, loop),
      }),
      adminCommand({
        usage: 'enable <id>',
        describe: 'Have its schedule fire again, from now on',
        examples: ['dscode automation enable nightly'],
        needs,
        run: async context => (await import('./admin.ts')).enable(context, true),
      }),
      adminCommand({
        usage: 'disable <id>',
        describe: 'Keep its schedule from firing',
        examples: ['dscode automation disable nightly'],
        needs,
        run: async context => (await import('./admin.ts')).enable(context, false),
      }),
      adminCommand({
        usage: 'run <id>',
        describe: 'Run it now, and wait for the end',
        examples: [
          'dscode automation run nightly',
          'dscode automation run triage --event issue.json --request-id 4711',
        ],
        flags: {
          'request-id': { type: 'string', describe: 'Names the run, so that asking again gives the same one' },
          event: { type: 'string', describe: 'A file, or - for stdin, to give the model as untrusted data' },
        },
        needs,
        run: async context => (await import('./admin.ts')).run(context),
      }),
      adminCommand({
        usage: 'runs <id>',
        describe: 'List its runs, the newest first',
        examples: ['dscode automation runs nightly --limit 10'],
        flags: pageFlags,
        needs,
        run: async context => (await import('./admin.ts')).runs(context),
      }),
      adminCommand({
        usage: 'delete <id>',
        describe: 'Retire it, and keep its runs',
        examples: ['dscode automation delete nightly'],
        needs,
        run: async context => (await import('./admin.ts')).retire(context),
      }),
    ],
  }),
]

import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { choiceFlag, numberFlag } from '../../lib/flags.ts'

const list = adminCommand({
  usage: 'list',
  describe: "List this project's sessions, the most recently used first",
  examples: ['dscode session list --all --search "flaky test"'],
  flags: {
    all: { type: 'boolean', describe: "List every project's sessions" },
    search: { type: 'string', describe: 'Only those with these words in their title or messages' },
    archived: { type: 'boolean', describe: 'The archived ones, in place of the others' },
    limit: numberFlag('limit', { describe: 'At most this many (default: 100; 0 for all)', whole: true, min: 0 }),
  },
  needs: ['history'],
  run: async context => (await import('./admin.ts')).list(context, context.args),
})

const show = adminCommand({
  usage: 'show <id>',
  describe: "Show a session's state, settings, usage and cost",
  examples: ['dscode session show 3f2a9c1e --json'],
  needs: ['history', 'sessions'],
  run: async context => (await import('./admin.ts')).show(context),
})

const rename = adminCommand({
  usage: 'rename <id> <title..>',
  describe: 'Give a session a title',
  examples: ['dscode session rename 3f2a9c1e "Fix the login test"'],
  needs: ['history'],
  run: async context => (await import('./admin.ts')).rename(context),
})

const fork = adminCommand({
  usage: 'fork <id>',
  describe: "Copy a session's conversation and settings, and print the new id",
  examples: ['dscode --resume "$(dscode session fork 3f2a9c1e)"'],
  needs: ['history'],
  async run({ services, positional, print }) {
    const session = await services.history.fork({ id: positional('id') })
    print({ json: session, text: session.id })
  },
})

function archiving(name: string, describe: string): Command {
  return adminCommand({
    usage: `${name} <id>`,
    describe,
    examples: [`dscode session ${name} 3f2a9c1e`],
    needs: ['history'],
    run: async context => (await import('./admin.ts')).archive(context, name === 'archive'),
  })
}

const remove = adminCommand({
  usage: 'delete <id>',
  describe: 'Delete a session and its outputs for good, by its exact id',
  examples: ['dscode session delete 3f2a9c1e-7b40-4d52-9a61-0c8e5d2f4b17 --yes'],
  flags: { yes: { type: 'boolean', alias: 'y', describe: 'Do not ask first' } },
  // `rewind` removes the session's snapshots.
  needs: ['history', 'rewind'],
  consultsPlugins: true,
  run: async context => (await import('./admin.ts')).remove(context, context.args),
})

const verify = adminCommand({
  usage: 'verify <id>',
  describe: "Check a session's hash chain, and print its head",
  examples: ['dscode session verify 3f2a9c1e'],
  flags: { head: { type: 'string', describe: 'A head printed earlier, which must still be in the chain' } },
  needs: ['sessions'],
  run: async context => (await import('./audit.ts')).verify(context, context.args),
})

const exportRecord = adminCommand({
  usage: 'export <id>',
  describe: "Print a session's whole record",
  examples: ['dscode session export 3f2a9c1e --format markdown > session.md'],
  flags: {
    format: choiceFlag('format', {
      describe: 'What to print (jsonl by default)',
      choices: ['jsonl', 'markdown', 'atif'],
    }),
  },
  needs: ['history', 'sessions'],
  run: async context => (await import('./audit.ts')).exportRecord(context, context.args),
})

export const historyCommands: Command[] = [
  commandGroup({
    usage: 'session',
    describe: 'List, inspect and look after sessions',
    commands: [
      list,
      show,
      rename,
      fork,
      archiving('archive', 'Hide a session from lists'),
      archiving('unarchive', 'List an archived session again'),
      remove,
      verify,
      exportRecord,
    ],
  }),
]

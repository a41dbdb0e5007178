import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { AcceptHooks, PackageInfo } from './api.ts'

async function report(info: PackageInfo): Promise<{ json: unknown; text: string }> {
  const { describePackage } = await import('./wording.ts')
  const when = info.kind === 'dscode' ? 'start of dscode' : 'turn'
  const later = info.hooks ? ', and for its hooks from the next start' : ''
  return { json: info, text: `${describePackage(info)}\nThis holds from the next ${when}${later}.` }
}

const YES = { type: 'boolean', alias: 'y', describe: "Accept the plugin's hooks without a question" } as const

/** In a script, the command itself is the user's word, as it is for a plugin's code. */
function askAboutHooks(yes: boolean | undefined): AcceptHooks {
  return async commands => {
    const [{ confirm }, { visibleText }] = [
      await import('../../lib/confirm.ts'),
      await import('../../lib/terminal-text.ts'),
    ]
    const heading = "The plugin's hooks run these commands with your own rights, outside the sandbox:"
    process.stderr.write(`${visibleText([heading, ...commands].join('\n  '))}\n`)
    return yes || !process.stdin.isTTY || confirm('Accept its hooks?')
  }
}

const list = adminCommand({
  usage: 'list',
  describe: 'List the added plugins',
  examples: ['dscode plugin list --json'],
  needs: ['packages'],
  async run({ services: { packages }, print }) {
    const [all, { describePackage }] = await Promise.all([packages.list(), import('./wording.ts')])
    const text = all.map(info => describePackage(info)).join('\n')
    print({ json: all, text: text || 'No plugins are added. Add one with "dscode plugin add SOURCE".' })
  },
})

const add = adminCommand({
  usage: 'add <source>',
  describe: 'Add a file, a folder, an npm package or a git URL, without running it',
  examples: ['dscode plugin add ./word-count --dev', 'dscode plugin add https://example.com/db-kit.git#v1.2.0'],
  flags: {
    dev: { type: 'boolean', describe: 'Keep a local plugin on when its files change' },
    id: { type: 'string', describe: 'Its id, if not the name of its package or file' },
    yes: YES,
  },
  needs: ['packages'],
  run: async ({ args: { dev, id, yes }, positional, services: { packages }, print }) =>
    print(await report(await packages.add({ source: positional('source'), dev, id, acceptHooks: askAboutHooks(yes) }))),
})

const update = adminCommand({
  usage: 'update <id>',
  describe: 'Fetch a plugin again from its npm or git source',
  examples: ['dscode plugin update db-kit'],
  needs: ['packages'],
  run: async ({ positional, services: { packages }, print }) =>
    print(await report(await packages.update({ id: positional('id') }))),
})

const switches = (['enable', 'disable'] as const).map(verb =>
  adminCommand({
    usage: `${verb} <id>`,
    describe:
      verb === 'enable' ? 'Turn a plugin on, and accept its files and hooks as they are now' : 'Turn a plugin off',
    examples: [`dscode plugin ${verb} db-kit`],
    flags: { yes: { ...YES, hidden: verb === 'disable' } },
    needs: ['packages'],
    async run({ args, positional, services: { packages }, print }) {
      const change = { id: positional('id'), enabled: verb === 'enable', acceptHooks: askAboutHooks(args.yes) }
      print(await report(await packages.setEnabled(change)))
    },
  }),
)

const remove = adminCommand({
  usage: 'remove <id>',
  describe: 'Remove a plugin and its settings. A local file or folder stays where it is',
  examples: ['dscode plugin remove db-kit --yes'],
  flags: { yes: { type: 'boolean', alias: 'y', describe: 'Ask no question' } },
  needs: ['config', 'packages'],
  async run({ args, positional, services: { packages }, print }) {
    const id = positional('id')
    const { confirm } = await import('../../lib/confirm.ts')
    const mustAsk = !args.yes && (await packages.list()).some(info => info.id === id)
    if (mustAsk && !(await confirm(`Remove "${id}" and its settings?`))) {
      const hint = process.stdin.isTTY ? undefined : 'Run this in a terminal, or add --yes.'
      throw new DscodeError('CANCELLED', { message: 'Nothing was removed.', hint })
    }
    await packages.remove({ id })
    print({ json: { id, removed: true }, text: `Removed "${id}".` })
  },
})

const create = adminCommand({
  usage: 'new <name>',
  describe: 'Write a typed plugin with a test, in a new folder',
  examples: ['dscode plugin new word-count'],
  needs: [],
  async run({ positional, host, print }) {
    const { scaffold } = await import('./scaffold.ts')
    const made = await scaffold({ name: positional('name'), parent: host.workspace })
    const next = [
      'npm install && npm test',
      'dscode plugin add . --dev',
      `dscode tool call ${made.tool} '{"name":"you"}'`,
    ]
    print({ json: made, text: `Wrote ${made.path}. In that folder, try:\n  ${next.join('\n  ')}` })
  },
})

const link = adminCommand({
  usage: 'link',
  describe: 'Point a project made by "plugin new" at this dscode, as after a fresh clone',
  examples: ['dscode plugin link && npm install'],
  needs: [],
  async run({ host, print }) {
    const path = (await import('./scaffold.ts')).linkSdk(host.workspace)
    print({ json: { path }, text: `${path} now leads to this dscode. Run "npm install" to use it.` })
  },
})

export const packagesCommands: Command[] = [
  commandGroup({
    usage: 'plugin',
    describe: 'Add, manage and write plugins',
    commands: [list, add, update, ...switches, remove, create, link],
  }),
]

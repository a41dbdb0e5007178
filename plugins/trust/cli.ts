import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'

const add = adminCommand({
  usage: 'add [folder]',
  describe: 'Trust a folder, or review and accept changes to its instructions, plugins, hooks and MCP servers',
  examples: ['dscode trust add', 'dscode trust add ~/code/app --yes'],
  flags: { yes: { type: 'boolean', alias: 'y', describe: 'Accept the changes without a question' } },
  needs: ['trust'],
  run: async context => (await import('./add.ts')).addTrust(context),
})

const remove = adminCommand({
  usage: 'remove [folder]',
  describe: 'Stop trusting a folder, even one that no longer exists',
  examples: ['dscode trust remove ~/code/app'],
  needs: ['trust'],
  run({ services: { trust }, host, positional, print }) {
    const path = resolve(positional('folder') || host.workspace)
    const workspace = existsSync(path) ? realpathSync(path) : path
    const removed = trust.remove(workspace)
    const outcome = removed ? `${workspace} is no longer trusted.` : `${workspace} was not trusted, so nothing changed.`
    const inherited = `${workspace} is trusted as part of its repository. Remove that, which "dscode trust list" shows.`
    const text = trust.isTrusted(workspace) ? inherited : outcome
    print({ json: { workspace, removed }, text })
  },
})

const list = adminCommand({
  usage: 'list',
  describe: 'List the trusted folders',
  examples: ['dscode trust list --json'],
  needs: ['trust'],
  run({ services: { trust }, print }) {
    const all = trust.list()
    const text = all.map(({ workspace }) => workspace).join('\n')
    print({ json: all, text: text || 'No folder is trusted. Run "dscode trust add" in one to trust it.' })
  },
})

export const trustCommands: Command[] = [
  commandGroup({
    usage: 'trust',
    describe: 'Choose the folders that dscode may work in',
    commands: [add, remove, list],
  }),
]

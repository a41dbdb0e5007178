import type { CommandContext, CommandResult, Commands } from '../commands/api.ts'
import type { History } from './api.ts'

export function addSlashCommands(commands: Commands, history: History): void {
  commands.add({
    name: 'rename',
    usage: 'TITLE',
    description: 'Give this session a title',
    async run({ session: { id }, args }) {
      if (!args) return { text: 'Give the new title.', draft: `/rename ${(await history.get(id)).title}` }
      await history.rename({ id, title: args })
      return `Renamed to "${(await history.get(id)).title}".`
    },
  })
  commands.add({
    name: 'archive',
    usage: '[undo]',
    description: 'Hide this session from lists',
    async run({ session: { id }, args }) {
      if (args && args !== 'undo') return 'Write /archive, or /archive undo.'
      await history.archive({ id, archived: !args })
      return args ? 'This session is listed again.' : 'Archived. /archive undo lists it again.'
    },
  })
  commands.add({
    name: 'fork',
    usage: '[title]',
    description: 'Go on in a copy of this session',
    async run({ session, args }) {
      const { id } = await history.fork({ id: session.id })
      if (args) await history.rename({ id, title: args })
      return { text: `Forked ${session.id} as ${id}.`, open: id }
    },
  })
  commands.add({
    name: 'export',
    usage: '[FILE]',
    description: 'Save the conversation as Markdown',
    isFallback: true,
    run: async context => (await import('./export.ts')).exportConversation(history, context),
  })
  commands.add({
    name: 'delete',
    usage: 'ID',
    description: 'Delete another session for good',
    run: context => deleteOnceConfirmed(history, context),
  })
}

async function deleteOnceConfirmed(history: History, { session, args }: CommandContext): Promise<CommandResult> {
  const [given, answer] = args.split(/\s+/)
  if (!given) return { text: 'Write /delete ID, with a whole id from "dscode session list".' }
  const { id, title } = await history.get(given)
  const { requireExactId } = await import('./delete.ts')
  requireExactId(given, id)
  if (id === session.id) return { text: 'This session is open here. Leave it with /new, and then delete it.' }
  if (answer === '--no') return { text: 'Nothing was deleted.' }
  if (answer === '--yes') {
    await history.delete({ id })
    return { text: `Deleted ${id}.` }
  }
  return {
    text: `Delete "${title || id}" and its outputs? This cannot be undone.`,
    choices: [
      { label: 'Keep it', line: `/delete ${id} --no` },
      { label: 'Delete it', line: `/delete ${id} --yes` },
    ],
  }
}

import { definePlugin } from '../../host/plugin.ts'
import { Registry } from '../../lib/registry.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Session } from '../sessions/api.ts'
import type { CommandInfo, Commands, SlashCommand } from './api.ts'

/** A front end answers these itself, so they would never get here. */
const CLIENTS_OWN = ['new', 'resume', 'queue', 'stop', 'transcript', 'copy', 'help', 'exit', 'quit']

const infoOf = (commands: CommandInfo[]): CommandInfo[] =>
  commands
    .map(({ name, description, usage }) => ({ name, description, usage }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))

export default definePlugin({
  provides: ['commands'],
  config: noConfig,
  setup() {
    const registry = new Registry<SlashCommand>('slash command')
    const fallbacks = new Registry<SlashCommand>('slash command')
    const find = (name: string): SlashCommand | undefined => registry.get(name) ?? fallbacks.get(name)
    const mentionSources = new Set<Parameters<Commands['addMentions']>[0]>()
    const sources = new Set<Parameters<NonNullable<Commands['addSource']>>[0]>()
    async function fromSources(session: Session): Promise<SlashCommand[]> {
      const taken = [...commands.list().map(({ name }) => name), ...CLIENTS_OWN]
      const found = (await Promise.all([...sources].map(source => source(session, taken)))).flat()
      const firm = new Set([...taken, ...found.filter(({ isFallback }) => !isFallback).map(({ name }) => name)])
      return found.filter(({ name, isFallback }) => !find(name) && !(isFallback && firm.has(name)))
    }
    const commands: Commands = {
      addSource(source) {
        sources.add(source)
        return () => void sources.delete(source)
      },
      available: async session => infoOf([...(await fromSources(session)), ...commands.list()]),
      addMentions(source) {
        mentionSources.add(source)
        return () => void mentionSources.delete(source)
      },
      mentions: async session => (await Promise.all([...mentionSources].map(source => source(session)))).flat(),
      add(command) {
        if (/^[^\s/]+$/.test(command.name))
          return (command.isFallback ? fallbacks : registry).add(command.name, command)
        throw new Error(`the slash command "${command.name}" needs a name without spaces or slashes`)
      },
      list: () =>
        infoOf([...registry.sorted(), ...fallbacks.sorted()].filter(command => find(command.name) === command)),
      async run({ session, line, signal }) {
        const [prefix = '', name = ''] = /^\s*\/(\S+)/.exec(line) ?? []
        if (!name) return undefined
        const command = find(name) ?? (await fromSources(session)).find(found => found.name === name.normalize())
        if (!command) return undefined
        const result = await command.run({ session, args: line.slice(prefix.length).trim(), signal })
        if (typeof result === 'string') return { text: result }
        if (!result?.view) return result ?? {}
        return { ...result, view: await (await import('../../lib/view-schema.ts')).showable(result.view) }
      },
    }
    return { commands }
  },
})

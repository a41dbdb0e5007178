import { definePlugin } from '../../host/plugin.ts'
import { Registry } from '../../lib/registry.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Commands, SlashCommand } from './api.ts'

export default definePlugin({
  provides: ['commands'],
  config: noConfig,
  setup() {
    const registry = new Registry<SlashCommand>('slash command')
    const fallbacks = new Registry<SlashCommand>('slash command')
    const find = (name: string): SlashCommand | undefined => registry.get(name) ?? fallbacks.get(name)
    const mentionSources = new Set<Parameters<Commands['addMentions']>[0]>()
    const commands: Commands = {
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
        [...registry.sorted(), ...fallbacks.sorted()]
          .filter(command => find(command.name) === command)
          .map(({ name, description, usage }) => ({ name, description, usage }))
          .sort((a, b) => (a.name < b.name ? -1 : 1)),
      async run({ session, line, signal }) {
        const [prefix = '', name = ''] = /^\s*\/(\S+)/.exec(line) ?? []
        const command = find(name)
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

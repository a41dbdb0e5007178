import { definePlugin } from '../../host/plugin.ts'
import { messageOf } from '../../lib/errors.ts'
import { Registry } from '../../lib/registry.ts'
import { noConfig } from '../../lib/schema.ts'
import { splitWords } from '../../lib/words.ts'
import type { Subcommand, Subcommands } from './api.ts'

export default definePlugin({
  needs: ['commands'],
  provides: ['subcommands'],
  config: noConfig,
  async setup({ host, commands }) {
    const registry = new Registry<Subcommand>('subcommand')
    const files = [...host.moduleFiles.values()]
    const declarations = files.length > 0 ? await import('../../rows/declarations.ts') : undefined

    function descriptionOf(name: string): string {
      let fault = ''
      for (const file of files) {
        try {
          const declared = declarations?.declarationOf(file).commands ?? {}
          if (Object.hasOwn(declared, name)) return String(declared[name])
        } catch (error) {
          fault ||= ` (${messageOf(error)})`
        }
      }
      const entry = `"dscode": { "commands": { "${name}": "What it does" } }`
      // A plugin that the SDK was given as an object has no file, and its program no command line.
      if (files.length > 0)
        host.warn(`"${name}" is only a slash command, since no plugin's package.json has ${entry}${fault}.`)
      return "A plugin's command"
    }

    const subcommands: Subcommands = {
      add(subcommand) {
        const { name } = subcommand
        const description = descriptionOf(name)
        const undos = [
          registry.add(name, subcommand),
          commands.add({
            name,
            description,
            isFallback: true,
            async run({ args, signal }) {
              const { text, view } = (await subcommands.run({ name, args: splitWords(args), signal })) ?? {}
              return { text, view }
            },
          }),
        ]
        return () => {
          for (const undo of undos) undo()
        }
      },
      async run({ name, args, signal }) {
        const subcommand = registry.get(name)
        if (!subcommand) return undefined
        const result = (await subcommand.run({ args, signal })) ?? {}
        if (typeof result === 'string') return { text: result }
        return {
          ...result,
          view: result.view && (await (await import('../../lib/view-schema.ts')).showable(result.view)),
        }
      },
    }
    return { subcommands }
  },
})

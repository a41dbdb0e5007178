import { statSync } from 'node:fs'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { registryFile } from '../../rows/registry-file.ts'
import type {} from '../unused/api.ts'
import type { Packages } from './api.ts'
import type { Brought } from './contributions.ts'

/** Checking that no plugin has changed means hashing them all, which is too slow for every turn. */
const FRESH_MS = 60_000

export default definePlugin({
  uses: ['config', 'commands', 'unused'],
  provides: ['packages'],
  config: z.strictObject({
    /** Set by the launcher: the added plugins that this Host's overlays disable. By default, those that config.yml does. */
    off: z.array(z.string()).optional(),
  }),
  setup({ host, config, commands, unused }, { off }) {
    const manager = async () => new (await import('./manage.ts')).Manager(host, config, off)
    let cached: { stamp: string; until: number; value: Promise<Brought> } | undefined

    async function brought(): Promise<Brought> {
      const registry = statSync(registryFile(host.home), { throwIfNoEntry: false })
      if (!registry) return { contributions: [], hooks: [] }
      const stamp = `${registry.ino} ${registry.mtimeMs}`
      if (cached?.stamp !== stamp || cached.until < Date.now()) {
        const value = import('./contributions.ts').then(({ readBrought }) => readBrought(host, off, unused))
        cached = { stamp, until: Date.now() + FRESH_MS, value }
      }
      return cached.value
    }

    const packages: Packages = {
      list: async () => (await manager()).list(),
      add: async options => (await manager()).add(options),
      update: async options => (await manager()).update(options),
      setEnabled: async options => (await manager()).setEnabled(options),
      remove: async options => (await manager()).remove(options),
      contributions: async () => (await brought()).contributions,
      hooks: async () => (await brought()).hooks,
    }
    commands?.add({
      name: 'plugins',
      description: 'Show the plugins that are loaded',
      run: async () => (await import('./wording.ts')).describeLoaded(host, await packages.list()),
    })
    return { packages }
  },
})

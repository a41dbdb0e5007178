import { existsSync } from 'node:fs'
import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Contribution, Packages } from './api.ts'
import { registryFile } from './places.ts'

export default definePlugin({
  uses: ['config', 'commands'],
  provides: ['packages'],
  config: noConfig,
  setup({ host, config, commands }) {
    const manager = async () => new (await import('./manage.ts')).Manager(host, config)
    const readContributions = async (): Promise<Contribution[]> =>
      existsSync(registryFile(host.home)) ? (await import('./contributions.ts')).readContributions(host) : []
    let contributions: Promise<Contribution[]> | undefined

    const packages: Packages = {
      list: async () => (await manager()).list(),
      add: async options => (await manager()).add(options),
      update: async options => (await manager()).update(options),
      setEnabled: async options => (await manager()).setEnabled(options),
      remove: async options => (await manager()).remove(options),
      contributions: () => (contributions ??= readContributions()),
    }
    commands?.add({
      name: 'plugins',
      description: 'Show the plugins that are loaded',
      run: async () => (await import('./wording.ts')).describeLoaded(host, await packages.list()),
    })
    return { packages }
  },
})

import type { Contribution, Packages } from '../packages/api.ts'
import type { CommandPlace } from './api.ts'
import type { Dependencies } from './dependencies.ts'

/** The commands that added plugins bring. */
export function addPackages({ sources, opened }: Dependencies, packages: Packages): void {
  sources.add(async () => {
    const withCommands = (await packages.contributions()).filter(({ commands }) => commands?.length)
    for (const { root } of withCommands) opened.add(root)
    return withCommands.flatMap(placesOf)
  })
}

function placesOf({ id, root, data, commands = [] }: Contribution): CommandPlace[] {
  const shared = { prefix: id, variables: { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data } }
  return commands.map(path => ({ ...shared, ...(/\.md$/i.test(path) ? { file: path } : { folder: path }) }))
}

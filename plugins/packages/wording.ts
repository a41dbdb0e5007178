import type { HostService } from '../../host/api.ts'
import { counted } from '../../lib/words.ts'
import type { PackageInfo } from './api.ts'

const KINDS = { dscode: 'code', 'agent-plugin': 'Agent Plugins package', claude: 'Claude Code plugin' }

export function describePackage(info: PackageInfo, state: string = info.state): string {
  const { id, kind, version, commit, dev, path, description, problem, warnings = [], unused, hooks } = info
  const facts = [KINDS[kind], version, commit?.slice(0, 12), dev && 'dev'].filter(Boolean).join(', ')
  const hooksState = hooks?.areOn ? 'accepted' : `off until you run "dscode plugin enable ${id}"`
  const parts = [
    hooks && `${counted(hooks.commands.length, 'hook')}, ${hooksState}.`,
    unused && `Not used: ${unused.join(', ')}.`,
  ]
  return [`${id}  ${state}  (${facts})`, description, path, problem, ...parts, ...warnings].filter(Boolean).join('\n  ')
}

/** For /plugins: what this Host loaded beyond the built-in rows, and the added plugins that it did not. */
export function describeLoaded({ rows }: HostService, added: PackageInfo[]): string {
  const builtIn = rows.filter(({ name }) => name.startsWith('dscode:'))
  const others = rows.filter(row => !builtIn.includes(row))
  const loaded = others.map(({ id, name, state, error }) => `${id}  ${state}\n  ${error ?? name}`)
  const rest = added
    .filter(({ id, kind }) => kind !== 'dscode' || !others.some(row => row.id === id))
    .map(info => describePackage(info, info.kind === 'dscode' && info.state === 'enabled' ? 'not loaded' : info.state))
  const lines = [...loaded, ...rest]
  if (lines.length === 0) lines.push('No plugins of your own. Add one with "dscode plugin add SOURCE".')
  return `${lines.join('\n')}\n\nBuilt in: ${builtIn.map(({ id }) => id).join(', ')}`
}

import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { messageOf } from '../../lib/errors.ts'
import { isInside } from '../../lib/real-path.ts'
import type { Contribution, PackageHooks, PackageInfo } from './api.ts'

export type Server = Record<string, unknown>

/** What a package holds, as read from its files. */
export interface Contents extends Pick<Contribution, 'skillFolders' | 'mcpServers' | 'commands' | 'agents'> {
  kind: PackageInfo['kind']
  name: string
  version?: string
  description?: string
  /** The module of a code plugin. */
  entry?: string
  hooks?: Pick<PackageHooks, 'file' | 'table'>[]
  unused?: string[]
  warnings: string[]
}

export interface Place {
  /** A real path. */
  root: string
  /** Where the package may keep what outlives an update. */
  data: string
}

/** The absolute form of a path that may not lead out of `folder`, even through a link. */
export function inside(folder: string, path: string): string {
  const absolute = resolve(folder, path)
  const leaves = existsSync(absolute) && !isInside(realpathSync(folder), realpathSync(absolute))
  if (leaves || !isInside(folder, absolute)) throw new Error(`${path} leads out of ${folder}`)
  return absolute
}

/** Reads one part of a package. A bad part is named in `warnings`, and drops only itself. */
export function part<T>(warnings: string[], what: string, read: () => T[]): T[] {
  try {
    return read()
  } catch (error) {
    warnings.push(`Skipped ${what}: ${messageOf(error).replace(/\.$/, '')}.`)
    return []
  }
}

export function skillsIn(root: string, path: string, warnings: string[]): string[] {
  return part(warnings, path, () => {
    const folder = inside(root, path)
    if (!existsSync(folder)) return []
    return readdirSync(folder)
      .sort()
      .filter(name => existsSync(join(folder, name, 'SKILL.md')))
      .flatMap(name =>
        part(warnings, `the skill "${name}"`, () =>
          statSync(inside(root, join(folder, name, 'SKILL.md'))).isFile() ? [join(folder, name)] : [],
        ),
      )
  })
}

export function eachServer(
  servers: Record<string, unknown>,
  warnings: string[],
  read: (server: unknown) => Server,
): [string, Server][] {
  return Object.entries(servers).flatMap(([name, server]) =>
    part<[string, Server]>(warnings, `the MCP server "${name}"`, () => [[name, read(server)]]),
  )
}

/** Fills in each `${NAME}` that `values` has, once. Any other stays as it is. */
export function fill(text: string, values: Record<string, string>): string {
  return text.replace(/\$\{(\w+)\}/g, (whole, name) => (Object.hasOwn(values, name) ? String(values[name]) : whole))
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

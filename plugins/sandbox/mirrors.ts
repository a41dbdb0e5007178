import { writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../processes/api.ts'
import { tryRealPath } from './entries.ts'
import { smallText } from './guard/repositories.ts'

export interface Mirrors {
  env: Environment
  links: Record<string, string>
}

// Each admits only a plain address or name: no user, password, query or variable.
const NPM = /^(@[\w.-]+:)?registry *= *"?https?:\/\/[^\s@?$]+$/
const PIP = /^(\[(global|install)\]|(extra-)?index[-_]url *[=:] *https?:\/\/[^\s@?$]+)$/
const CARGO_TABLE = /^\[(source|registries)\.[\w"'.-]+\]/
const CARGO_KEY = /^(replace-with|registry|index) *= *(["'])[^\s@?"']+\2/

/** Copies the addresses of the user's package registries into `folder`, from files that may also hold tokens. */
export function writeMirrors(folder: string): Mirrors {
  const { NPM_CONFIG_USERCONFIG, npm_config_userconfig, PIP_CONFIG_FILE, XDG_CONFIG_HOME, CARGO_HOME } = process.env
  const inHome = (path: string): string => join(homedir(), path)
  const write = (name: string, lines: string[]): string | undefined => {
    if (!lines.some(line => line.includes('://'))) return undefined
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`)
    return join(folder, name)
  }
  const npmLines = linesOf([NPM_CONFIG_USERCONFIG || npm_config_userconfig || inHome('.npmrc')])
  const pipConfig = join(XDG_CONFIG_HOME || inHome('.config'), 'pip/pip.conf')
  const pipLines = linesOf([PIP_CONFIG_FILE || pipConfig, inHome('.pip/pip.conf')])
  const cargoLines = linesOf(['config.toml', 'config'].map(name => join(CARGO_HOME || inHome('.cargo'), name)))
  const npm = write(
    'npmrc',
    npmLines.filter(line => NPM.test(line)),
  )
  const pip = write(
    'pip.conf',
    pipLines.filter(line => PIP.test(line)),
  )
  const cargo = write('cargo.toml', cargoSources(cargoLines))
  return {
    env: {
      ...(npm && { NPM_CONFIG_USERCONFIG: npm, npm_config_userconfig: npm }),
      ...(pip && { PIP_CONFIG_FILE: pip }),
    },
    // No variable names cargo's config, but it looks in every folder above the project.
    links: cargo ? { '/.cargo/config.toml': cargo } : {},
  }
}

/** Of the first of these files that exists. */
function linesOf(files: string[]): string[] {
  const text = files.map(file => smallText(tryRealPath(file) ?? file)).find(Boolean) ?? ''
  return text.split('\n').map(line => line.trim())
}

/** All or nothing, since cargo refuses a source that has lost its address. */
function cargoSources(lines: string[]): string[] {
  const kept: string[] = []
  let isWanted = false
  for (const line of lines) {
    if (line.startsWith('[')) isWanted = CARGO_TABLE.test(line)
    if (!isWanted) continue
    const plain = CARGO_TABLE.exec(line) ?? CARGO_KEY.exec(line)
    if (plain) kept.push(plain[0])
    else if (/^(registry|index|directory|local-registry|git) *=/.test(line)) return []
  }
  return kept
}

import { writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { textOrNothing } from '../../../lib/peek.ts'
import { topOf } from '../../../lib/repository.ts'
import type { Additions } from './additions.ts'

const MAX_BYTES = 2 ** 20
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{0,3}(?:port |:)(\d{1,5})\b/gi
const REGISTRY_VARIABLE = /^(npm_config_registry|(PIP|UV)_\w*INDEX\w*|GOPROXY|CARGO_REGISTRIES_\w+_INDEX)$/i
const PROJECT_FILES = ['.npmrc', '.yarnrc.yml', '.cargo/config.toml', 'uv.toml']

// Each admits only a plain address or name: no user, password, query or variable.
const NPM = /^(@[\w.-]+:)?registry *= *"?https?:\/\/[^\s@?$]+$/
const PIP = /^(\[(global|install)\]|(extra-)?index[-_]url *[=:] *https?:\/\/[^\s@?$]+)$/
const GO = /^GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|FLAGS|TOOLCHAIN)=[^@]*$/
const UV = /^(\[\[index\]\]|(default|explicit) *= *\w+|(name|url|index-url) *= *"[^\s@?"]+")$/
const CARGO_TABLE = /^\[(source|registries)\.[\w"'.-]+\]/
const CARGO_KEY = /^(replace-with|registry|index) *= *(["'])[^\s@?"']+\2/

/** The lines of the user's own config that name a registry, from files that may also hold tokens. */
function usersRegistries(): Record<'npm' | 'pip' | 'uv' | 'go' | 'cargo', string[]> {
  const { NPM_CONFIG_USERCONFIG, npm_config_userconfig, PIP_CONFIG_FILE, XDG_CONFIG_HOME, CARGO_HOME, GOENV } =
    process.env
  const inHome = (path: string): string => join(homedir(), path)
  const inConfig = (path: string): string => join(XDG_CONFIG_HOME || inHome('.config'), path)
  const matching = (pattern: RegExp, files: string[]): string[] => linesOf(files).filter(line => pattern.test(line))
  return {
    npm: matching(NPM, [NPM_CONFIG_USERCONFIG || npm_config_userconfig || inHome('.npmrc')]),
    pip: matching(PIP, [PIP_CONFIG_FILE || inConfig('pip/pip.conf'), inHome('.pip/pip.conf')]),
    uv: uvIndexes(linesOf([inConfig('uv/uv.toml')])),
    go: matching(GO, [GOENV || inConfig('go/env'), inHome('Library/Application Support/go/env')]),
    cargo: cargoSources(linesOf(['config.toml', 'config'].map(name => join(CARGO_HOME || inHome('.cargo'), name)))),
  }
}

/** Copies the addresses of the user's package registries into `folder`. */
export function mirrorAdditions(folder: string): Additions {
  const registries = usersRegistries()
  const write = (name: string, lines: string[]): string | undefined => {
    if (!lines.some(line => /:\/\/|^GO/.test(line))) return undefined
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`)
    return join(folder, name)
  }
  const [npm, pip, go] = [
    write('npmrc', registries.npm),
    write('pip.conf', registries.pip),
    write('go.env', registries.go),
  ]
  const [cargo, uv] = [write('cargo.toml', registries.cargo), write('uv.toml', registries.uv)]
  return {
    env: {
      ...(npm && { NPM_CONFIG_USERCONFIG: npm, npm_config_userconfig: npm }),
      ...(pip && { PIP_CONFIG_FILE: pip }),
      ...(go && { GOENV: go }),
      ...(uv && { XDG_CONFIG_DIRS: '/.config:/etc/xdg' }),
    },
    // No variable adds to the config of these two, but cargo looks in every folder above the project.
    links: { ...(cargo && { '/.cargo/config.toml': cargo }), ...(uv && { '/.config/uv/uv.toml': uv }) },
  }
}

export function loopbackPortsIn(text: string): number[] {
  return [...text.matchAll(LOOPBACK_PORT)].map(([, port]) => Number(port)).filter(port => port > 0 && port < 65_536)
}

/** The ports of the registries on this machine that the user's config, or that of the project in `cwd`, names. */
export function loopbackRegistries(cwd: string): number[] {
  const folders = [...new Set([cwd, topOf(cwd) ?? cwd])]
  const ofProject = folders.flatMap(folder => PROJECT_FILES.flatMap(name => linesOf([join(folder, name)])))
  const ofVariables = Object.entries(process.env).flatMap(([name, value = '']) =>
    REGISTRY_VARIABLE.test(name) ? value : [],
  )
  const lines = [
    ...Object.values(usersRegistries()).flat(),
    ...ofProject.filter(line => /^[^#;]*(registry|index|url)/i.test(line)),
  ]
  return [...new Set([...lines, ...ofVariables].flatMap(loopbackPortsIn))]
}

/** Of the first of these files that exists. */
function linesOf(files: string[]): string[] {
  const text = files.map(file => textOrNothing(file, MAX_BYTES)).find(Boolean) ?? ''
  return text.split('\n').map(line => line.trim())
}

/** All or nothing, since uv refuses an index that has lost its address. */
function uvIndexes(lines: string[]): string[] {
  const end = lines.findIndex(line => line.startsWith('[') && !UV.test(line))
  const wanted = end === -1 ? lines : lines.slice(0, end)
  return wanted.some(line => /^url\b/.test(line) && !UV.test(line)) ? [] : wanted.filter(line => UV.test(line))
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

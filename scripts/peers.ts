// Other coding agents, for the benchmark and for tests. They are installed on demand and are not dependencies.
// `tsx scripts/peers.ts codex` installs one and prints its command; with no name it lists what is present.
import { execFileSync } from 'node:child_process'
import { existsSync, realpathSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { packageRoot } from '../lib/package-root.ts'

export const PEERS = {
  codex: { title: 'Codex CLI', package: '@openai/codex', version: '0.177.3', needsNewNode: false },
  pi: { title: 'pi', package: '@earendil-works/pi-coding-agent', version: '1.10.0', needsNewNode: true },
} as const

export type PeerName = keyof typeof PEERS

/** A program and its leading arguments. */
export type Command = [string, ...string[]]

const SPARE_NODE_MAJOR = 24
/** Written last, so that an interrupted installation does not count as one. */
const MARKER = '.installed'

export const peersFolder = (): string => resolve(process.env.DSCODE_PEERS || join(packageRoot, '.peers'))
const folderOf = (name: PeerName): string => join(peersFolder(), `${name}-${PEERS[name].version}`)
const nodeFolder = (major: number): string => join(peersFolder(), `node-${major}`)
export const isInstalled = (folder: string): boolean => existsSync(join(folder, MARKER))

function needsSpareNode(name: PeerName): boolean {
  return PEERS[name].needsNewNode && process.versions.node.localeCompare('22.19.0', 'en', { numeric: true }) < 0
}

function commandOf(name: PeerName): Command {
  const node = needsSpareNode(name) ? join(nodeFolder(SPARE_NODE_MAJOR), 'bin/node') : process.execPath
  return [node, join(folderOf(name), 'node_modules/.bin', name)]
}

/** The peer's command if it is present. Installs nothing. */
export function findPeer(name: PeerName): Command | undefined {
  const present = isInstalled(folderOf(name)) && (!needsSpareNode(name) || isInstalled(nodeFolder(SPARE_NODE_MAJOR)))
  return present ? commandOf(name) : undefined
}

/** The peer's command, after installing what is missing. Throws, with the reason, if it cannot be had. */
export function installPeer(name: PeerName): Command {
  if (needsSpareNode(name)) installNode(SPARE_NODE_MAJOR)
  installPackage(folderOf(name), `${PEERS[name].package}@${PEERS[name].version}`)
  return commandOf(name)
}

/** Returns the program. */
export function installNode(major: number): string {
  const folder = nodeFolder(major)
  install(
    folder,
    ['micromamba', 'create', '-qy', '-p', folder, '-c', 'conda-forge', `nodejs=${major}`],
    `This needs Node ${major}: run with one, or install micromamba to have it fetched`,
  )
  return join(folder, 'bin/node')
}

export function installPackage(folder: string, ...specs: string[]): void {
  install(
    folder,
    ['npm', 'install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error', ...specs],
    `npm could not install ${specs.join(' and ')}`,
  )
}

export function install(folder: string, [program, ...args]: Command, failure: string): void {
  if (isInstalled(folder)) return
  console.error(`Installing ${folder}`)
  try {
    execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] })
  } catch (cause) {
    throw new Error(failure, { cause })
  }
  writeFileSync(join(folder, MARKER), '')
}

function main(wanted: string[]): void {
  const names = Object.keys(PEERS) as PeerName[]
  if (wanted.length === 0) {
    for (const name of names) console.log(`${name} ${PEERS[name].version}: ${findPeer(name) ? 'present' : 'absent'}`)
  }
  for (const word of wanted) {
    const name = names.find(known => known === word)
    if (!name) throw new Error(`Usage: tsx scripts/peers.ts [${names.join('] [')}]`)
    console.log(installPeer(name).join(' '))
  }
}

if (process.argv[1] && existsSync(process.argv[1]) && realpathSync(process.argv[1]) === import.meta.filename) {
  try {
    main(process.argv.slice(2))
  } catch (error) {
    console.error((error as Error).message)
    process.exitCode = 1
  }
}

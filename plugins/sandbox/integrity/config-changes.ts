import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { fieldsOf, privateEnvironment } from '../../../kit/git.ts'
import { tryRealPath } from '../../../lib/entries.ts'
import { isAddressKey, isAllowedSetting, isPlainAddress } from '../../../lib/git-config-keys.ts'
import { textOrNothing } from '../../../lib/peek.ts'
import { isInside } from '../../../lib/real-path.ts'
import { MAX_GIT_FILE_BYTES } from '../../../lib/repository.ts'

/** The values of each key, in order. */
type Settings = Map<string, string[]>

/** What a config has beyond the allowed keys, and the same config without that. */
export interface Correction {
  keys: string[]
  bytes: Buffer | undefined
}

const GIT_MS = 5000
/** These go whole when their remote, branch or submodule does. */
const REMOVABLE = /^(remote|branch|submodule)\..+\./

/** Judges changes to git config files. git itself parses them, as it would later, but obeys nothing in them. */
export class ConfigChanges {
  readonly #home: string
  readonly #trees: string[]

  /** `trees`: the working trees, where commands can write and a submodule may lie. */
  constructor({ home, trees }: { home: string; trees: string[] }) {
    this.#home = home
    this.#trees = trees
  }

  /** Undefined if the change is allowed. `now` is undefined for what is no readable file. */
  correct(
    file: string,
    { before, now }: { before: Buffer | undefined; now: Buffer | undefined },
  ): Correction | undefined {
    const [old, present] = [(before && this.#parse(before)) ?? new Map(), now && this.#parse(now)]
    if (!now || !present) return { keys: [], bytes: before }
    const changed = [...new Set([...old.keys(), ...present.keys()])].filter(
      key => !isSame(old.get(key), present.get(key)),
    )
    const keys = changed.filter(key => !this.#isAllowed(file, key, { old, present }))
    for (const key of changed) if (isAddressKey(key) && !present.has(key)) this.#noteRemoved([file, key, old.get(key)])
    if (keys.length === 0) return undefined
    return { keys, bytes: (keys.length < changed.length && this.#withKeysOf(old, { keys, bytes: now })) || before }
  }

  #isAllowed(file: string, key: string, { old, present }: { old: Settings; present: Settings }): boolean {
    const [before = [], now = []] = [old.get(key), present.get(key)]
    if (isAddressKey(key)) {
      const hasAddress = (settings: Settings): boolean =>
        ['url', 'pushurl'].some(name => settings.has(key.replace(/\w+$/, name)))
      if (hasAddress(old)) return !hasAddress(present)
      return now.every(isPlainAddress) && this.#removedAddresses(file, key).every(values => isSame(values, now))
    }
    if (key === 'core.worktree') return file.includes('/modules/') && now.every(value => this.#isSubmodule(file, value))
    if (now.length === 0 && REMOVABLE.test(key)) return true
    return [...before, ...now].every(value => isAllowedSetting(key, value))
  }

  /** git ties a submodule's config to its folder with `core.worktree`. */
  #isSubmodule(file: string, worktree: string): boolean {
    const folder = tryRealPath(resolve(dirname(file), worktree)) ?? '/'
    return this.#trees.some(
      tree => folder !== tree && isInside(tree, folder) && !/\/\.git(\/|$)/i.test(folder.slice(tree.length)),
    )
  }

  /** Or removing a remote and adding it again would give it a new address. */
  #noteRemoved(record: [file: string, key: string, values: string[] | undefined]): void {
    mkdirSync(dirname(this.#removed), { recursive: true, mode: 0o700 })
    appendFileSync(this.#removed, `${JSON.stringify(record)}\n`, { mode: 0o600 })
  }

  #removedAddresses(file: string, key: string): string[][] {
    const start = JSON.stringify([file, key.replace(/\.pushurl$/, '.url')]).slice(0, -1)
    const latest = textOrNothing(this.#removed)
      .split('\n')
      .findLast(line => line.startsWith(start) && line.endsWith(']'))
    return latest ? [JSON.parse(latest)[2]] : []
  }

  get #removed(): string {
    return join(this.#home, 'sandbox/removed-addresses.jsonl')
  }

  #withKeysOf(old: Settings, { keys, bytes }: { keys: string[]; bytes: Buffer }): Buffer | undefined {
    const file = join(mkdtempSync(join(this.#home, 'cache/config-')), 'config')
    try {
      writeFileSync(file, bytes)
      for (const key of keys) {
        this.#git(['--file', file, '--unset-all', '--', key])
        for (const value of old.get(key) ?? []) this.#git(['--file', file, '--add', '--', key, value])
      }
      const corrected = readFileSync(file)
      const [was, is] = [this.#parse(bytes), this.#parse(corrected)]
      const isRight =
        is && [...is, ...old].every(([key]) => isSame(is.get(key), (keys.includes(key) ? old : was)?.get(key)))
      return isRight ? corrected : undefined
    } finally {
      rmSync(dirname(file), { recursive: true, force: true })
    }
  }

  #parse(bytes: Buffer): Settings | undefined {
    const listing = bytes.length <= MAX_GIT_FILE_BYTES ? this.#git(['--file', '-', '--list', '-z'], bytes) : undefined
    if (listing === undefined) return undefined
    const settings: Settings = new Map()
    for (const field of fieldsOf(listing)) {
      const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(field) ?? []
      settings.set(key, [...(settings.get(key) ?? []), value])
    }
    return settings
  }

  #git(args: string[], input?: Buffer): string | undefined {
    const env = privateEnvironment(join(this.#home, 'cache/review.git'), this.#trees)
    const options = {
      cwd: '/',
      env,
      input,
      encoding: 'utf8',
      timeout: GIT_MS,
      maxBuffer: 64 * MAX_GIT_FILE_BYTES,
    } as const
    const { status, stdout } = spawnSync('git', ['config', '--no-includes', ...args], options)
    return status === 0 ? stdout : undefined
  }
}

function isSame(a: string[] = [], b: string[] = []): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index])
}

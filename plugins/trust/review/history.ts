import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { privateEnvironment } from '../../../kit/git.ts'
import { AGENT_FILE_NAMES } from '../../../lib/agent-files.ts'
import type { GitFolders } from '../../../lib/repository.ts'
import type { Refs } from './refs.ts'
import { ABSENT, fileText, isLink, linkText, type Text, withPlainEndings } from './texts.ts'

const GIT_MS = 20_000
const MAX_OUTPUT_BYTES = 256 * 2 ** 20
const CONFLICT_MARKER = /^(={7}$|([<>|])\2{6} )/
const LINK_MODE = '120000'
/** Files that a command could write must not stand in for the objects themselves. */
const SETTINGS = ['-c', 'core.commitGraph=false', '-c', 'core.multiPackIndex=false', '-c', 'protocol.allow=never']
const RAW_LOG = [
  'log',
  '--stdin',
  '--ignore-missing',
  '--full-history',
  '--root',
  '-c',
  '--raw',
  '--no-abbrev',
  '--no-renames',
  '-z',
  '--format=%H',
]
const RAW_RECORD = /([\da-f]{40})\0|:+(?:\d{6} )*(\d{6}) (?:[\da-f]{40} )*([\da-f]{40}) \w+\0([^\0]*)\0/g
const ANY_AGENT_FILE = AGENT_FILE_NAMES.flatMap(name => [`:(glob,icase)**/${name}`, `:(glob,icase)**/${name}/**`])

interface PathText {
  path: string
  text: Text
}

/** A commit that has a text. */
interface Evidence<T> {
  commit: string
  subject: T
}

/** A file as a commit changed it. */
interface Version {
  commit: string
  path: string
  mode: string
  blob: string
}

/**
 * Asks questions of a repository's objects, and obeys none of its config. Whatever git cannot answer counts against
 * the text in question. Paths start at the top of the working tree.
 */
export class History {
  readonly #env: Record<string, string>

  constructor({ common }: GitFolders, { home, top }: { home: string; top: string }) {
    const env = privateEnvironment(join(home, 'cache/review.git'), [top, common])
    this.#env = { ...env, GIT_OBJECT_DIRECTORY: join(common, 'objects'), GIT_SHALLOW_FILE: join(common, 'shallow') }
  }

  /** Those of the texts that the history behind `before` has at their path. */
  vouchedFor<T extends PathText>(texts: T[], { before, now }: { before: Refs; now: Refs }): T[] {
    if (before.tips.length === 0) return []
    const [deleted, written] = [texts.filter(isDeleted), texts.filter(text => !isDeleted(text))]
    const found = [...this.#versionsOf(written, before), ...this.#deletionsOf(deleted, { before, now })]
    return found.length > 0 && this.#isIntact(found, before) ? found.map(({ subject }) => subject) : []
  }

  /** The agent files, and those of `paths`, that commits since `before` hold, whether or not they are on disk. */
  textsAdded({ before, now }: { before: Refs; now: Refs }, paths: string[]): PathText[] {
    const known = new Set(before.tips)
    const added = now.tips.filter(tip => !known.has(tip))
    if (added.length === 0) return []
    const versions = this.#log(
      [...added, ...before.tips.map(tip => `^${tip}`)],
      [...ANY_AGENT_FILE, ...paths.map(literal)],
    )
    const contents = this.#contentsOf([...new Set(versions.map(({ blob }) => blob))])
    return versions.flatMap(({ path, mode, blob }) => {
      const bytes = contents.get(blob)
      return bytes ? [{ path, text: mode === LINK_MODE ? linkText(bytes) : fileText(bytes) }] : []
    })
  }

  /** Whether a commit has this text, under any name. */
  holds(commit: string, text: Text): boolean {
    const listing = this.#git(['ls-tree', '-r', commit]).toString()
    return blobIdsOf(text).some(id => listing.includes(` blob ${id}\t`))
  }

  /** Whether it is git's report of a conflict at this path, with no line that these commits or their parents lack. */
  holdsBothSides(commits: string[], { path, text }: PathText): boolean {
    const lines = text.bytes?.toString().split(/\r?\n/) ?? []
    if (!lines.some(line => CONFLICT_MARKER.test(line)) || path.includes('\n')) return false
    const sides = this.#contentsOf(commits.flatMap(commit => [`${commit}:${path}`, `${commit}^:${path}`]))
    const held = new Set([...sides.values()].flatMap(bytes => bytes.toString().split(/\r?\n/)))
    return lines.every(line => held.has(line) || CONFLICT_MARKER.test(line))
  }

  #versionsOf<T extends PathText>(texts: T[], { tips }: Refs): Evidence<T>[] {
    if (texts.length === 0) return []
    const keyOf = (path: string, blob: string, asLink: boolean): string => `${blob} ${asLink} ${path}`
    const versions = this.#log(
      tips,
      texts.map(({ path }) => literal(path)),
    ).reverse()
    const commits = new Map(
      versions.map(({ commit, path, mode, blob }) => [keyOf(path, blob, mode === LINK_MODE), commit]),
    )
    return texts.flatMap(subject => {
      const { path, text } = subject
      const commit = blobIdsOf(text)
        .map(blob => commits.get(keyOf(path, blob, isLink(text.hash))))
        .find(Boolean)
      return commit ? [{ commit, subject }] : []
    })
  }

  /** A tracked file went with a move of HEAD, to or onto an earlier commit that lacks it. */
  #deletionsOf<T extends PathText>(texts: T[], { before, now }: { before: Refs; now: Refs }): Evidence<T>[] {
    if (texts.length === 0 || !before.head || !now.head || before.head === now.head) return []
    const revisions = [now.head, ...before.tips.map(tip => `^${tip}`)]
    const added = this.#lines(['rev-list', '--boundary', '--ignore-missing', '--stdin'], revisions)
    const bases = added.length > 0 ? added.filter(line => line.startsWith('-')).map(line => line.slice(1)) : [now.head]
    const [had, has] = [this.#pathsIn(before.head), this.#pathsIn(now.head)]
    const gone = texts.filter(({ path }) => had?.has(path) && has?.has(path) === false)
    return bases.flatMap(commit => {
      const inBase = commit === now.head ? has : this.#pathsIn(commit)
      return gone.filter(({ path }) => inBase?.has(path) === false).map(subject => ({ commit, subject }))
    })
  }

  /** A command can overwrite an object's file, and git does not notice unless it is asked for `ID^{object}`. */
  #isIntact(found: Evidence<PathText>[], { tips }: Refs): boolean {
    const commits = [...new Set(found.map(({ commit }) => commit))]
    const between = commits.flatMap(commit =>
      this.#lines(['rev-list', '--ancestry-path', '--ignore-missing', '--stdin'], [...tips, `^${commit}`]),
    )
    const folders = found.flatMap(({ commit, subject: { path } }) =>
      path.split('/').map((_, depth, steps) => `${commit}:${steps.slice(0, depth).join('/')}`),
    )
    const check = ['cat-file', '--batch-check=%(objectname)']
    const trees = this.#lines(check, [...new Set(folders)]).filter(line => !line.endsWith(' missing'))
    const objects = [...new Set([...commits, ...between, ...trees])]
    return (
      this.#lines(
        check,
        objects.map(id => `${id}^{object}`),
      ).join() === objects.join()
    )
  }

  #pathsIn(commit: string): Set<string> | undefined {
    const listing = this.#git(['ls-tree', '-r', '-z', '--name-only', commit]).toString()
    return listing ? new Set(listing.split('\0')) : undefined
  }

  #log(revisions: string[], pathspecs: string[]): Version[] {
    const input = [...revisions, '--', ...pathspecs.filter(pathspec => !pathspec.includes('\n'))]
    const versions: Version[] = []
    let commit = ''
    for (const [, id, mode = '', blob = '', path = ''] of this.#git(RAW_LOG, input).toString().matchAll(RAW_RECORD)) {
      if (id) commit = id
      else if (/^1[02]0/.test(mode)) versions.push({ commit, path, mode, blob })
    }
    return versions
  }

  #contentsOf(blobs: string[]): Map<string, Buffer> {
    const output = blobs.length > 0 ? this.#git(['cat-file', '--batch'], blobs) : Buffer.alloc(0)
    const contents = new Map<string, Buffer>()
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf('\n', at) + 1
      const [, id = '', size] = /^(\w+) \w+ (\d+)$/.exec(output.toString('latin1', at, start - 1)) ?? []
      if (size) contents.set(id, output.subarray(start, start + Number(size)))
      at = size ? start + Number(size) + 1 : start
    }
    return contents
  }

  #lines(args: string[], input: string[]): string[] {
    return this.#git(args, input).toString().split('\n').filter(Boolean)
  }

  /** Empty if git fails. It blocks, so that no command of this Host starts halfway through a check. */
  #git(args: string[], lines: string[] = []): Buffer {
    const input = lines.map(line => `${line}\n`).join('')
    const options = { cwd: '/', env: this.#env, input, timeout: GIT_MS, maxBuffer: MAX_OUTPUT_BYTES }
    const { status, stdout } = spawnSync('git', [...SETTINGS, ...args], options)
    return status === 0 ? stdout : Buffer.alloc(0)
  }
}

function isDeleted({ text }: PathText): boolean {
  return text.hash === ABSENT
}

function literal(path: string): string {
  return `:(literal)${path}`
}

/** As it is on disk, and as git would store it with its line endings changed. */
function blobIdsOf({ bytes }: Text): string[] {
  if (!bytes) return []
  return [bytes, withPlainEndings(bytes)].map(form =>
    createHash('sha1').update(`blob ${form.length}\0`).update(form).digest('hex'),
  )
}

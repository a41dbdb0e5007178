import { basename, dirname, relative, resolve } from 'node:path'
import { isAgentFileName, stepsInCheckout } from '../../../lib/agent-files.ts'
import { childrenOf, entryAt, tryRealPath } from '../../../lib/entries.ts'
import { stampOf } from '../../../lib/file-times.ts'
import { importsIn } from '../../../lib/instruction-imports.ts'
import { isInside, realOrGiven } from '../../../lib/real-path.ts'
import { TreeIndex } from '../../../lib/tree-index.ts'
import type { WatchedFolder } from '../api.ts'
import { ABSENT, isLink, type Text, textAt } from './texts.ts'

/** Made by running a skill's scripts, or by a file manager. */
const LITTER = ['node_modules', 'site-packages', '.venv', '__pycache__', '.git', '.DS_Store']

interface Seen {
  stamp: string | undefined
  text: Text
  /** What it links to or imports. */
  leadsTo: string[]
}

interface Listing {
  stamp: string | undefined
  children: string[]
}

/** Reads one folder's agent files, and all that they link to or import, again and again. */
export class Scanner {
  readonly #root: string
  /** dscode's own home may lie in the folder, and bear one of those names. */
  readonly #home: string
  #seen = new Map<string, Seen>()
  #listings = new Map<string, Listing>()

  constructor({ root, home }: { root: string; home: string }) {
    this.#root = root
    this.#home = isInside(realOrGiven(home), root) ? '\0' : realOrGiven(home)
  }

  /** By path. What is missing is left out. */
  scan({ found = this.#search(), alsoWatched, hidden }: WatchedFolder): Map<string, Text> {
    const seen = new Map<string, Seen>()
    const listings = new Map<string, Listing>()
    const pending = new Set([...found, ...alsoWatched].filter(path => this.#isInRoot(path)))
    for (const path of pending) {
      const entry = entryAt(path)
      if (!entry || hidden.some(secret => isInside(secret, path))) continue
      if (entry.isDirectory()) {
        const listing = this.#listingOf(path, stampOf(entry))
        listings.set(path, listing)
        for (const child of listing.children) pending.add(child)
        continue
      }
      const [known, stamp] = [this.#seen.get(path), stampOf(entry)]
      const text = stamp && known?.stamp === stamp ? known.text : textAt(path, entry)
      const leadsTo = known?.text === text ? known.leadsTo : targetsOf(path, text)
      if (text.hash !== ABSENT) seen.set(path, { stamp, text, leadsTo })
      for (const step of leadsTo.flatMap(target => stepsTo(target, { takesFolder: isLink(text.hash) }))) {
        if (this.#isInRoot(step)) pending.add(step)
      }
    }
    this.#seen = seen
    this.#listings = listings
    return new Map([...seen].map(([path, { text }]) => [path, text]))
  }

  #isInRoot(path: string): boolean {
    return path !== this.#root && isInside(this.#root, path) && !isInside(this.#home, path) && !path.includes('/.git/')
  }

  #listingOf(folder: string, stamp: string | undefined): Listing {
    const known = this.#listings.get(folder)
    if (stamp && known?.stamp === stamp) return known
    const children = childrenOf(folder)
      .filter(({ name }) => !LITTER.includes(name) && !(name === 'worktrees' && basename(folder) === '.claude'))
      .map(({ name }) => `${folder}/${name}`)
    return { stamp, children }
  }

  #search(): string[] {
    const index = new TreeIndex({ matches: ({ name }) => isAgentFileName(name), enters: path => path !== this.#home })
    return index.scan([this.#root])
  }
}

/** The folder that an agent file speaks for. Undefined for a file that is only imported or linked to. */
export function folderGovernedBy(file: string, top: string): string | undefined {
  const steps = stepsInCheckout(relative(top, file))
  const first = steps.findIndex(isAgentFileName)
  return first === -1 ? undefined : resolve(file, '../'.repeat(steps.length - first))
}

function targetsOf(file: string, { hash, bytes }: Text): string[] {
  if (!bytes) return []
  if (isLink(hash)) return [resolve(dirname(file), bytes.toString())]
  // Whether a word names a file may change, so every word counts here.
  return bytes.includes('@') && /\.md$/i.test(file) && mayImport(file)
    ? importsIn(bytes.toString(), dirname(file), () => true)
    : []
}

/** In skills, presets and commands, an `@` is only text. */
function mayImport(file: string): boolean {
  return !/\/\.(claude|agents|dscode|deepcode|codex)\/(skills|presets|agents|commands)\//.test(file)
}

/** A target, and every link on the way to it. */
export function stepsTo(target: string, { takesFolder = false } = {}): string[] {
  const real = tryRealPath(target)
  if (!real || (!takesFolder && entryAt(real)?.isDirectory())) return []
  return real === target ? [real] : [real, ...linksOnTheWay(target)]
}

function linksOnTheWay(path: string): string[] {
  if (path === dirname(path)) return []
  const step = `${realOrGiven(dirname(path))}/${basename(path)}`
  return [...linksOnTheWay(dirname(path)), ...(entryAt(step)?.isSymbolicLink() ? [step] : [])]
}

import { basename, dirname, join, resolve } from 'node:path'
import { shortPath } from '../../lib/paths.ts'
import { isFile } from '../../lib/peek.ts'
import { type Hides, hiddenError, problemOf, projectPath, readPromptFile } from '../../lib/prompt-file.ts'
import { isInside, realPath, userHome } from '../../lib/real-path.ts'
import { NAMES } from './places.ts'

const MAX_HOPS = 4
const MAX_IMPORTS = 50
const CODE = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))|`[^`\n]*`/gm
// Chinese and Japanese are written without spaces, so the sign may follow any character outside ASCII.
const IMPORT = /(?<![!-'+-~])@((?:\\ |[^\s，。；：！？、（）]){1,300})/g

export interface InstructionFile {
  /** As the user would write it. */
  name: string
  text: string
}

/** Gives the real path of a file that may be shown, and throws for any other. */
type Admit = (path: string, importer?: string) => Promise<string>

/** Reads instruction files with their imports, each file once. */
export class Reader {
  /** For the user: what was skipped, and why. */
  readonly problems: string[] = []
  readonly #workspace: string
  readonly #hides: Hides
  readonly #seen: Set<string>
  #imports = 0

  /** `seen`: the real paths of files that the model has already. */
  constructor({ workspace, hides, seen = [] }: { workspace: string; hides: Hides; seen?: Iterable<string> }) {
    this.#workspace = workspace
    this.#hides = hides
    this.#seen = new Set(seen)
  }

  get seen(): ReadonlySet<string> {
    return this.#seen
  }

  /** The user's file may lead anywhere, and may also import the Markdown in its own folder. */
  readUsers(candidates: string[]): Promise<InstructionFile[]> {
    const own = new Set<string>()
    return this.#first(candidates, file => async (path, importer) => {
      const real = realPath(path)
      const isBeside = [dirname(file), dirname(realPath(file))].some(folder => isInside(folder, path))
      // What lies in the workspace is the project's, and gains nothing from being imported by the user.
      const isOwnImport = importer && own.has(importer) && isBeside && !isInside(this.#workspace, path)
      if (path !== file && !(isOwnImport && /\.md$/i.test(real))) return this.#inWorkspace(path)
      own.add(real)
      return real
    })
  }

  /** Of a folder above the workspace, only the instruction files themselves may be shown. */
  readProjects(candidates: string[], folder: string): Promise<InstructionFile[]> {
    return this.#first(candidates, file => async path => {
      const real = realPath(path)
      const isItself = real === file || (dirname(real) === folder && NAMES.includes(basename(real)))
      if (!isItself) return this.#inWorkspace(path)
      if (await this.#hides(real)) throw hiddenError(path)
      return real
    })
  }

  #inWorkspace(path: string): Promise<string> {
    return projectPath({ path, workspace: this.#workspace, hides: this.#hides })
  }

  /** An empty or broken file gives way to the next. */
  async #first(candidates: string[], admitFor: (file: string) => Admit): Promise<InstructionFile[]> {
    for (const file of candidates) {
      const files = await this.#read(file, admitFor(file), []).catch(error => this.#skip('instructions', error))
      if (files === 'seen') break
      if (files.length > 0) return files
    }
    return []
  }

  async #read(path: string, admit: Admit, importers: string[]): Promise<InstructionFile[] | 'seen'> {
    if (this.#seen.has(realPath(path))) return 'seen'
    const real = await admit(path, importers.at(-1))
    const text = readPromptFile(real).trim()
    if (!text) return []
    this.#seen.add(real)
    const name = shortPath(path, this.#workspace)
    const files = [{ name, text }]
    for (const imported of importsIn(text, dirname(real))) {
      if (importers.length === MAX_HOPS || ++this.#imports > MAX_IMPORTS) {
        this.problems.push(`Skipped imports of ${name}: at most ${MAX_IMPORTS} are followed, ${MAX_HOPS} deep.`)
        break
      }
      const more = await this.#read(imported, admit, [...importers, real]).catch(error =>
        this.#skip(`an import of ${name}`, error),
      )
      if (more !== 'seen') files.push(...more)
    }
    return files
  }

  #skip(what: string, error: unknown): [] {
    this.problems.push(`Skipped ${what}: ${problemOf(error, this.#workspace)}`)
    return []
  }
}

/** `@alice` and `@types/node` are only text, so a word counts if it names a file or is plainly meant to. */
function importsIn(text: string, folder: string): string[] {
  const words = new Set([...text.replace(CODE, '').matchAll(IMPORT)].map(([, word = '']) => word))
  return [...words].flatMap(typed => {
    const word = typed
      .replaceAll('\\ ', ' ')
      .replace(/[.,;:!?)\]*"']+$/, '')
      .replace(/#.*/, '')
    const path = word.startsWith('~/') ? join(userHome(), word.slice(2)) : resolve(folder, word)
    return /\.md$/i.test(word) || isFile(path) ? [path] : []
  })
}

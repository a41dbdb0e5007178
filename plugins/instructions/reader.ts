import { basename, dirname } from 'node:path'
import { importsIn } from '../../lib/instruction-imports.ts'
import { shortPath } from '../../lib/paths.ts'
import { isFolder } from '../../lib/peek.ts'
import { type Hides, hiddenError, type PromptFiles, problemOf, projectPath } from '../../lib/prompt-file.ts'
import { isInside } from '../../lib/real-path.ts'
import { readableTop } from '../../lib/repository.ts'
import { NAMES } from '../../lib/user-instructions.ts'

const MAX_HOPS = 4
const MAX_IMPORTS = 50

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
  readonly #disk: PromptFiles
  readonly #seen: Set<string>
  #imports = 0

  /** `seen`: the real paths of files that the model has already. */
  constructor({
    workspace,
    hides,
    disk,
    seen,
  }: { workspace: string; hides: Hides; disk: PromptFiles; seen: Iterable<string> }) {
    this.#disk = disk
    this.#workspace = workspace
    this.#hides = hides
    this.#seen = new Set(seen)
  }

  get disk(): PromptFiles {
    return this.#disk
  }

  get seen(): ReadonlySet<string> {
    return this.#seen
  }

  /** The user's file may lead anywhere, and may also import the Markdown in its own folder. */
  readUsers(candidates: string[]): Promise<InstructionFile[]> {
    const own = new Set<string>()
    return this.#first(candidates, file => async (path, importer) => {
      const real = this.#disk.realPath(path)
      const isBeside = [dirname(file), dirname(this.#disk.realPath(file))].some(folder => isInside(folder, path))
      // What lies in the repository is the project's, and gains nothing from being imported by the user.
      const isOwnImport = importer && own.has(importer) && isBeside && !isInside(readableTop(this.#workspace), path)
      if (path !== file && !(isOwnImport && /\.md$/i.test(real))) return this.#inRepository(path)
      own.add(real)
      return real
    })
  }

  /** A repository that holds the home is not the model's to read, so there only the instruction files may be shown. */
  readProjects(candidates: string[], folder: string): Promise<InstructionFile[]> {
    return this.#first(candidates, file => async path => {
      const real = this.#disk.realPath(path)
      const isItself = real === file || (dirname(real) === folder && NAMES.includes(basename(real)))
      if (!isItself) return this.#inRepository(path)
      if (await this.#hides(real)) throw hiddenError(path)
      return real
    })
  }

  #inRepository(path: string): Promise<string> {
    return projectPath({ path, workspace: readableTop(this.#workspace), hides: this.#hides, disk: this.#disk })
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
    if (this.#seen.has(this.#disk.realPath(path))) return 'seen'
    const real = await admit(path, importers.at(-1))
    const text = this.#disk.read(real).trim()
    if (!text) return []
    this.#seen.add(real)
    const name = shortPath(path, this.#workspace)
    const files = [{ name, text }]
    const isFile = (path: string): boolean => this.#disk.isPresent(path) && !isFolder(path)
    for (const imported of importsIn(text, dirname(real), isFile)) {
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

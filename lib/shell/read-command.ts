import { isAbsolute, resolve } from 'node:path'
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode, type Word, type WordPart } from 'unbash'
import { escapeGlob, expandHome } from '../paths.ts'
import { realOrGiven } from '../real-path.ts'
import { expandGlob } from './expand-glob.ts'
import { type Argument, FIND_ACTIONS, programOf, SHELLS, WRAPPERS, writtenBy } from './programs.ts'

const MAX_NESTING = 8
/** The parser scans the inside of a `$(…)` once more for each that surrounds it. */
const MAX_SUBSTITUTION_DEPTH = 32
/** Over all the ways to read a command, which wrappers multiply. */
const MAX_CHARACTERS_READ = 2_000_000
/** Twice what Linux can open, so that no folder and name that work together are longer. */
const MAX_PATH_LENGTH = 8192
const MAX_FOLDERS = 16
const MAX_WRAPPER_OPTIONS = 12
const HARMLESS_TARGET = /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/

export interface SimpleCommand {
  assignments: Argument[]
  words: Argument[]
  /** It is only one way to read a wrapper's arguments, so it can be denied but needs no allowing. */
  isGuess?: boolean
  /** The folder that it most likely runs in. */
  folder?: string | undefined
}

export interface Write {
  /** Where it may land, the likeliest first. Empty if that is known only when the command runs. */
  paths: string[]
  /** If it is a glob, what that matches now. */
  matches(): string[]
  isRedirect: boolean
}

/** All that a command line would run, write and name. */
export interface Reading {
  commands: SimpleCommand[]
  writes: Write[]
  /** Every fixed argument, and all that a glob matches now, as real paths. */
  named(): string[]
  isBroken: boolean
  /** Something in it, such as arithmetic, may set variables or run text that cannot be seen here. */
  isOpaque: boolean
}

export function readCommand(source: string, cwd: string): Reading {
  const reader = new Reader(cwd)
  reader.script(source, 0)
  return reader
}

class Reader implements Reading {
  readonly commands: SimpleCommand[] = []
  readonly writes: Write[] = []
  isBroken = false
  isOpaque = false
  /** Any `cd` may fail or be undone, so every folder so far is possible, the latest first. */
  #folders: string[]
  readonly #mentions: { argument: Argument; folders: string[] }[] = []
  #openScripts = 0
  #charactersRead = 0

  constructor(cwd: string) {
    this.#folders = [cwd]
  }

  named(): string[] {
    return this.#mentions.flatMap(({ argument, folders }) => [
      ...pathsOf(argument, folders),
      ...matchesOf(argument, folders),
    ])
  }

  script(source: string, depth: number): void {
    if (depth > MAX_NESTING) this.isBroken = true
    else this.#visit(parse(source), depth)
  }

  #visit(node: SyntaxNode, depth: number): void {
    if (node.type === 'Script' && node.errors?.length) this.isBroken = true
    if ('script' in node && !node.script) this.isBroken = true
    if (isOpaque(node)) this.isOpaque = true
    if (node.type === 'Redirect') this.#redirect(node)
    if (node.type === 'For')
      for (const word of node.wordlist ?? [])
        this.#mentions.push({ argument: argumentOf(word), folders: this.#folders })
    if (node.type === 'Script') this.#openScripts++
    if (this.#openScripts > MAX_SUBSTITUTION_DEPTH) this.isBroken = true
    else forEachChild(node, child => this.#visit(child, depth))
    if (node.type === 'Script') this.#openScripts--
    if (node.type === 'Command') this.#command(node, depth)
  }

  #redirect({ operator, target }: Redirect): void {
    if (!target) return
    const argument = argumentOf(target)
    if (operator.endsWith('&') && /^(\d+-?|-)$/.test(argument.value)) return
    // bash opens a connection for these, and an unknown name may be one of them.
    if (!argument.isFixed || /^\/dev\/(tcp|udp)\//.test(argument.value)) this.isOpaque = true
    this.#mentions.push({ argument, folders: this.#folders })
    if (operator.includes('>')) this.#write(argument, true)
  }

  #write(argument: Argument, isRedirect: boolean): void {
    if (argument.isFixed && HARMLESS_TARGET.test(argument.value)) return
    const folders = this.#folders
    this.writes.push({ paths: pathsOf(argument, folders), matches: () => matchesOf(argument, folders), isRedirect })
  }

  #command({ name, prefix, args }: Command, depth: number): void {
    const verbatim = ({ text }: { text: string }): Argument => ({ value: text, isFixed: false })
    const assignments = prefix.filter(item => item.type === 'Assignment').map(verbatim)
    const words = (name ? [name, ...args] : []).map(word => (word.type === 'Word' ? argumentOf(word) : verbatim(word)))
    for (const argument of words.slice(1)) this.#mentions.push({ argument, folders: this.#folders })
    if (assignments.length + words.length > 0) this.#run({ assignments, words }, depth)
  }

  #run(command: SimpleCommand, depth: number): void {
    const { words } = command
    this.#charactersRead += words.reduce((sum, { value }) => sum + value.length + 1, 0)
    if (this.#charactersRead > MAX_CHARACTERS_READ) {
      this.isBroken = true
      return
    }
    const program = programOf(words)
    this.commands.push({ ...command, folder: this.#folders[0] })
    for (const argument of writtenBy(words)) this.#write(argument, false)
    if (depth > MAX_NESTING) this.isBroken = true
    else if (program === 'cd' || program === 'pushd') this.#enter(words)
    else if (program === 'eval') this.#nested(words.slice(1), depth)
    else if (program === 'trap') this.#nested(words.slice(1, 2), depth)
    else if (program === 'alias') for (const word of words.slice(1)) this.#alias(word, depth)
    else if (SHELLS.has(program)) this.#shell(words, depth)
    else if (WRAPPERS.has(program) && !command.isGuess) this.#unwrap(words, depth)
    else if (program === 'find') this.#findActions(words, depth)
  }

  /** An alias is the start of commands whose rest is not known yet. */
  #alias({ value, isFixed }: Argument, depth: number): void {
    // The parser leaves the quotes on a word that looks like an assignment.
    const known = (isFixed ? /=(.*)/s : /^[^=]+=(?:'([^']*)'|"([^"$`\\]*)"|([\w./-]*))$/).exec(value)
    if (known || !isFixed)
      this.#nested([{ value: `${known?.slice(1).join('') ?? value} "$@"`, isFixed: known !== null }], depth)
  }

  #enter(words: Argument[]): void {
    const target = words.slice(1).find(({ value }) => !/^-./.test(value)) ?? { value: expandHome('~'), isFixed: true }
    const entered = target.value === '-' ? [] : pathsOf(target, this.#folders)
    const folders = [...new Set([...entered, ...this.#folders])]
    this.#folders = entered.length === 0 || folders.length > MAX_FOLDERS ? [] : folders
  }

  #nested(words: Argument[], depth: number): void {
    const value = words.map(word => word.value).join(' ')
    if (words.every(({ isFixed }) => isFixed)) this.script(value, depth + 1)
    else this.commands.push({ assignments: [], words: [{ value, isFixed: false }] })
  }

  #shell(words: Argument[], depth: number): void {
    const flag = words.findIndex(({ value }) => /^-[a-z]*c[a-z]*$/.test(value))
    const script = words.slice(flag + 1).find(({ value }) => !value.startsWith('-'))
    if (flag !== -1 && script) this.#nested([script], depth)
    // With no file to run, it runs whatever arrives on its input.
    else if (words.slice(1).every(({ value }) => value.startsWith('-'))) {
      this.commands.push({ assignments: [], words: [{ value: '', isFixed: false }], isGuess: true })
    }
  }

  /** Each wrapper has its own options, so the likeliest start of the inner command is followed by guesses. */
  #unwrap(words: Argument[], depth: number): void {
    if (programOf(words) === 'command' && /^-[vV]$/.test(words[1]?.value ?? '')) return
    const start = words.findIndex(({ value }, index) => index > 0 && !/^(-|\d|\w+=|\{\}$)/.test(value))
    if (start === -1) return
    const fromInput = programOf(words) === 'xargs' ? [{ value: '…', isFixed: false }] : []
    this.#run({ assignments: [], words: [...words.slice(start), ...fromInput] }, depth + 1)
    // What looked like the command may have been the value of an option.
    if (!words.slice(1, start).some(({ value }) => value.startsWith('-'))) return
    for (let next = start + 1; next < Math.min(words.length, MAX_WRAPPER_OPTIONS); next++) {
      if (words[next]?.isFixed) this.#run({ assignments: [], words: words.slice(next), isGuess: true }, depth + 1)
    }
  }

  #findActions(words: Argument[], depth: number): void {
    let inner: Argument[] | undefined
    const shape = shapeOfFound(words)
    for (const word of words) {
      const { value } = word
      if (!inner) inner = FIND_ACTIONS.has(value) ? [] : undefined
      else if (value !== ';' && value !== '+') {
        inner.push(value.includes('{}') ? { value, isFixed: false, ...(value === '{}' && { shape }) } : word)
      } else {
        this.#run({ assignments: [], words: inner }, depth + 1)
        inner = undefined
      }
    }
  }
}

/** What `find` puts for `{}` begins with one of its starting points, except where it gives a bare name. */
function shapeOfFound([, ...args]: Argument[]): Argument['shape'] {
  const starts = args.slice(
    0,
    args.findIndex(({ value }) => /^[-(!]/.test(value)),
  )
  const isKnown = starts.length > 0 && starts.every(({ isFixed, path }) => isFixed && !path)
  if (!isKnown || args.some(({ value }) => /^-(exec|ok)dir$/.test(value))) return undefined
  return { starts: starts.map(({ value }) => value), end: '' }
}

/** bash evaluates the text of variables in arithmetic and subscripts, and a loop or a default can set `PATH`. */
function isOpaque(node: SyntaxNode): boolean {
  if (node.type.startsWith('Arithmetic') || node.type === 'Coproc') return true
  if (node.type === 'For' || node.type === 'Select') return /[A-Z]/.test(node.name.value)
  if (node.type === 'ParameterExpansion') return node.index !== undefined || node.prefix === '!'
  if (node.type === 'TestBinary') return /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator)
  if (node.type === 'TestUnary') return node.operator === '-v'
  if (node.type === 'Default') return node.operator.endsWith('=')
  return node.type === 'Transform' || node.type === 'Slice'
}

function argumentOf({ text, value, parts = [] }: Word): Argument {
  const isHome = /^(~|"?\$HOME"?|"?\$\{HOME\}"?)(\/|$)/.test(text)
  const isFixed = countUnknown(parts) === (isHome && !text.startsWith('~') ? 1 : 0) && (isHome || !text.startsWith('~'))
  if (!isFixed) return { value: text, isFixed, ...globOf(parts, isHome) }
  return { value, isFixed, ...(isHome && { path: expandHome(value.replace(/^\$\{?HOME\}?/, '~')) }) }
}

function globOf(given: readonly WordPart[], isHome: boolean): Pick<Argument, 'glob' | 'shape'> {
  const parts = given.flatMap((part): readonly WordPart[] => (part.type === 'DoubleQuoted' ? part.parts : [part]))
  const isTilde = parts[0]?.text.startsWith('~')
  const own = isHome && !isTilde ? parts.slice(1) : parts
  const isWild = ({ type }: WordPart): boolean => type === 'Glob'
  if (!own.some(isWild) || countUnknown(own.filter(part => !isWild(part))) > 0) return {}
  const plain = (some: WordPart[]): string => some.map(part => ('value' in part ? part.value : '')).join('')
  const glob = own.map(part => (isWild(part) ? part.text : escapeGlob(plain([part])))).join('')
  if (isHome) return { glob: escapeGlob(expandHome('~')) + glob.slice(glob.indexOf('/')) }
  if (isTilde) return {}
  const [start, end] = [own.slice(0, own.findIndex(isWild)), own.slice(own.findLastIndex(isWild) + 1)]
  return { glob, shape: { starts: [plain(start)], end: plain(end) } }
}

function matchesOf({ glob }: Argument, folders: string[]): string[] {
  if (glob === undefined || glob.length > MAX_PATH_LENGTH) return []
  const globs = isAbsolute(glob) ? [glob] : folders.map(folder => `${escapeGlob(folder)}/${glob}`)
  return globs.flatMap(expandGlob).map(path => realOrGiven(path))
}

function countUnknown(parts: readonly WordPart[]): number {
  return parts.reduce((count, part) => {
    if (part.type === 'DoubleQuoted') return count + countUnknown(part.parts)
    return count + (part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted' ? 0 : 1)
  }, 0)
}

function pathsOf({ value, isFixed, path = value }: Argument, folders: string[]): string[] {
  if (!isFixed) return []
  if (path.length > MAX_PATH_LENGTH) return folders.map(folder => resolve(folder, path))
  return isAbsolute(path) ? [realOrGiven(path)] : [...new Set(folders.map(folder => realOrGiven(`${folder}/${path}`)))]
}

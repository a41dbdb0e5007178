import { usageError } from '../../lib/errors.ts'
import { splitWords } from '../../lib/words.ts'
import type { CommandFile } from './discover.ts'

/** `$5.00` is a price. */
const CLAUDES = /\\\$(?=\d|ARGUMENTS)|\$\{(\w+)\}|\$ARGUMENTS\[(\d+)\]|\$(\d+)(?![.,]\d|\w)|\$([A-Za-z_]\w*)/g
const CODEXS = /\$\$|\$([1-9])|\$([A-Z][A-Z\d_]*)/g
const NAMED = /(?<=^|\s)([A-Z][A-Z\d_]*)=(?:"([^"]*)"|'([^']*)'|“([^”]*)”|(\S*))/g

/** What a placeholder stands for: as it was typed, and as words for a shell. */
export interface Value {
  text: string
  words: string[]
}

/** Gives the text to put in a placeholder's place. `before` is all that precedes it. */
export type Render = (value: Value, before: string) => string

const one = (text: string): Value => ({ text, words: [text] })

/** Fills in one command's placeholders. What is put in is never searched for more. */
export class Placeholders {
  /** Whether any argument has been put anywhere. */
  areArgumentsUsed = false
  readonly #command: CommandFile
  readonly #all: Value
  readonly #variables: Map<string, string>

  constructor(command: CommandFile, { args, variables }: { args: string; variables: Record<string, string> }) {
    this.#command = command
    this.#all = { text: args, words: splitWords(args) }
    this.#variables = new Map(Object.entries(variables))
  }

  fill(text: string, render: Render = value => value.text): string {
    if (this.#command.scope === 'codex') return this.#fillForCodex(text)
    return text.replace(CLAUDES, (typed, variable?: string, index?: string, digits?: string, name?: string, at = 0) => {
      if (typed === '\\$') return '$'
      const value = variable ? this.#variable(variable) : this.#argument(index ?? digits, name)
      return value ? render(value, text.slice(0, at)) : typed
    })
  }

  #variable(name: string): Value | undefined {
    const text = this.#variables.get(name)
    return text === undefined ? undefined : one(text)
  }

  /** Positions count from 0, and one that was not given stays as it is written. */
  #argument(position: string | undefined, name = ''): Value | undefined {
    const { words } = this.#all
    const named = this.#command.argumentNames.indexOf(name)
    const word = named === -1 ? words[Number(position)] : (words[named] ?? '')
    const value = name === 'ARGUMENTS' ? this.#all : word === undefined ? undefined : one(word)
    if (value) this.areArgumentsUsed = true
    return value
  }

  /** Positions count from 1, and every `$NAME` needs a `NAME=value`. */
  #fillForCodex(text: string): string {
    const { text: args, words } = this.#all
    const given = new Map([...args.matchAll(NAMED)].map(([, key, ...values]) => [key, values.join('')]))
    const missing = new Set<string>()
    const filled = text.replace(CODEXS, (typed, digit?: string, name?: string) => {
      if (typed === '$$') return '$'
      this.areArgumentsUsed = true
      if (!name) return words[Number(digit) - 1] ?? ''
      if (name !== 'ARGUMENTS' && !given.has(name)) missing.add(name)
      return given.get(name) ?? args
    })
    if (missing.size === 0) return filled
    const needed = [...missing].map(name => `${name}=…`).join(' ')
    throw usageError(`/${this.#command.name} needs ${needed}.`, 'Put a value that has spaces in double quotes.')
  }
}

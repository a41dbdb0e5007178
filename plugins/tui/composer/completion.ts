import { COMMAND, FILE, MENTION, wordForFile } from '../../../client/completable.ts'
import type { CommandInfo, Mention } from '../../commands/api.ts'
import { type AutocompleteItem, type AutocompleteProvider, fuzzyFilter } from '../terminal/kit.ts'
import { flat, SEPARATOR } from '../terminal/text.ts'

export interface Vocabulary {
  commands(): Promise<CommandInfo[]>
  mentions(): Promise<Mention[]>
  files(query: string): Promise<string[]>
}

export class Completion implements AutocompleteProvider {
  readonly triggerCharacters = ['$']
  readonly #vocabulary: Vocabulary
  #servedText: string | undefined
  #isWhole = false

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary
  }

  /** False if fast typing has left the menu behind, or if the word is already written out. */
  canAddTo(text: string): boolean {
    return text === this.#servedText && !this.#isWhole
  }

  async getSuggestions(
    lines: string[],
    row: number,
    column: number,
  ): ReturnType<AutocompleteProvider['getSuggestions']> {
    const before = lines[row]?.slice(0, column) ?? ''
    const prefix = row === 0 && COMMAND.test(before) ? before : (FILE.exec(before) ?? MENTION.exec(before))?.[0]
    if (!prefix || lines[0]?.startsWith('!')) return null
    const text = lines.join('\n')
    const items = await this.#itemsFor(prefix).catch(() => [])
    this.#servedText = text
    this.#isWhole = items.some(({ value }) => value === prefix)
    return items.length > 0 ? { items, prefix } : null
  }

  applyCompletion(
    lines: string[],
    row: number,
    column: number,
    { value }: AutocompleteItem,
  ): ReturnType<AutocompleteProvider['applyCompletion']> {
    const line = lines[row] ?? ''
    const pattern = value.startsWith('/') ? COMMAND : value.startsWith('@') ? FILE : MENTION
    const before = line.slice(0, column).replace(pattern, () => (value.endsWith('/') ? value : `${value} `))
    return { lines: lines.with(row, before + line.slice(column)), cursorLine: row, cursorCol: before.length }
  }

  async #itemsFor(prefix: string): Promise<AutocompleteItem[]> {
    const query = prefix.replace(/^."?/, '')
    if (!prefix.startsWith('@')) return this.#wordsFor(prefix, query)
    const [paths, resources] = await Promise.all([
      this.#vocabulary.files(query),
      this.#wordsFor(prefix, query).catch(() => []),
    ])
    const files = paths.map(path => ({ value: wordForFile(path), label: path }))
    return query.includes(':') ? [...resources, ...files] : [...files, ...resources]
  }

  async #wordsFor(prefix: string, query: string): Promise<AutocompleteItem[]> {
    const words = prefix.startsWith('/')
      ? (await this.#vocabulary.commands()).map(({ name, ...rest }) => ({ word: `/${name}`, ...rest }))
      : (await this.#vocabulary.mentions()).filter(({ word }) => word[0] === prefix[0])
    return fuzzyFilter<Mention & { usage?: string }>(words, query, ({ word }) => word.slice(1)).map(entry => ({
      value: flat(entry.word),
      label: flat(entry.word),
      description: flat([entry.description, entry.usage].filter(Boolean).join(SEPARATOR)),
    }))
  }
}

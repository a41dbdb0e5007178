import { DscodeError } from './errors.ts'
import { isRecord } from './records.ts'
import { plainText } from './terminal-text.ts'

const FENCE = /^\s*(?:-{3,}|[–—]-*)\s*$/
const FIELD = /^["']?([\w-]+)["']?[^\S\n]*[:：]/
/** In other text, YAML would take " #12" for a comment, and "[a]" for a list. */
const QUOTED_OR_BLOCK = /^\s*["'|>]/
const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map(word => [word, true] as const),
  ...['false', 'no', 'off', '0'].map(word => [word, false] as const),
])

/**
 * A Markdown file with YAML front matter, as people write it. Each field is parsed by itself, and one that is not valid
 * YAML, such as `description: Use when: …`, is taken as the text that was typed.
 */
export class FrontMatter {
  readonly body: string
  readonly #file: string
  readonly #fields = new Map<string, string[]>()
  readonly #keys: string[] = []
  #yaml: typeof import('./yaml.ts') | undefined

  static async read(source: { text: string; file: string }): Promise<FrontMatter> {
    const matter = new FrontMatter(source)
    // Every start reads the skills, and most have no need of the parser.
    const needsParser = [...matter.#fields.values()].some(lines => QUOTED_OR_BLOCK.test(lines.join('\n')))
    if (needsParser) matter.#yaml = await import('./yaml.ts')
    return matter
  }

  private constructor({ text, file }: { text: string; file: string }) {
    this.#file = file
    const lines = text.trimStart().split(/\r\n?|\n/)
    const isFenced = FENCE.test(lines[0] ?? '')
    const end = isFenced ? lines.findIndex((line, index) => index > 0 && (FENCE.test(line) || line === '...')) : -1
    if (isFenced && end === -1) throw this.#fault('its front matter is never closed', 'End it with a line of ---.')
    if (isFenced) this.#split(lines.slice(1, end).map(plainText))
    this.body = lines
      .slice(end + 1)
      .join('\n')
      .trim()
  }

  /** The keys that the file has beyond these, as it spells them. */
  keysBesides(known: string[]): string[] {
    const plain = known.map(plainKey)
    return this.#keys.filter(key => !plain.includes(plainKey(key)))
  }

  /** On one line. The empty string if the field is missing. */
  text(key: string): string {
    const typed = this.#typed(key)?.trim() ?? ''
    const value = QUOTED_OR_BLOCK.test(typed) ? this.#parsed(key) : undefined
    const text = typeof value === 'string' ? value : typed.replace(/^[|>][+-]?\n|(^|\s)# .*/g, '')
    return text.replace(/\s+/g, ' ').trim().normalize()
  }

  flag(key: string): boolean | undefined {
    const word = this.text(key).toLowerCase()
    if (word === '' || BOOLEANS.has(word)) return BOOLEANS.get(word)
    throw this.#fault(`${key} is "${word}"`, 'Write true or false.')
  }

  /** Entries may be set apart by commas, by spaces or as a YAML list. `Bash(git add *)` is one. */
  list(key: string): string[] | undefined {
    const typed = this.#typed(key)?.replace(/(^|\s)#.*/g, '')
    if (!typed?.trim()) return undefined
    const entries = typed.match(/[^\s,，、;[\]"'“”‘’()]+(?:\([^()]*\))?/g) ?? []
    return entries.filter(entry => !/^[-|>]+$/.test(entry))
  }

  #split(lines: string[]): void {
    const margin = Math.max(0, lines.find(line => line.trim())?.search(/\S/) ?? 0)
    let field: string[] = []
    const flush = lines.map(line => line.slice(Math.min(margin, Math.max(0, line.search(/\S/)))).trimEnd())
    for (const line of withExamplesIndented(flush.join('\n')).split('\n')) {
      const [start, key] = FIELD.exec(line) ?? []
      if (start && key) {
        field = [line.slice(start.length).trimStart()]
        this.#keys.push(key)
        this.#fields.set(plainKey(key), field)
      } else if (!line.startsWith('#')) field.push(line)
    }
  }

  #typed(key: string): string | undefined {
    return this.#fields.get(plainKey(key))?.join('\n')
  }

  #parsed(key: string): unknown {
    const document = this.#yaml?.parseShallowYaml(`value: ${this.#typed(key)}`, this.#file, {
      schema: 'failsafe',
      prettyErrors: false,
    })
    const parsed: unknown = document?.errors.length === 0 && document.toJS()
    return isRecord(parsed) ? parsed.value : undefined
  }

  #fault(cause: string, hint: string): DscodeError {
    return new DscodeError('FRONT_MATTER_INVALID', { message: `${this.#file}: ${cause}.`, hint })
  }
}

/** An agent's description often has dialogues at the margin, whose `user:` is no field. */
function withExamplesIndented(text: string): string {
  const indented = (piece: string): string => {
    const end = piece.startsWith('<example>') ? Math.max(0, piece.indexOf('</example>')) : 0
    return piece.slice(0, end).replace(/\n(?=\S)/g, '\n ') + piece.slice(end)
  }
  return text
    .split(/(?=<example>)/)
    .map(indented)
    .join('')
}

/** `allow-spawn`, `allow_spawn` and `allowSpawn` are one key. */
function plainKey(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, '')
}

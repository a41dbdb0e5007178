import { messageOf } from '../../lib/errors.ts'

/** One thing that the user can accept. All that it shows is free of keys. */
export interface Item {
  /** `KIND:NAME` */
  id: string
  /** The file that it came from. */
  source: string
  /** What would be saved. */
  value: unknown
  notes: string[]
  /** The variables that stand in `value` where the source has a key. */
  keys: string[]
  /** Nothing would fill those variables in, so it is of no use without its keys. */
  needsKeys?: boolean
  /** `keyless`: it was copied before, without its keys. `conflict`: something else has its name. */
  state(): Promise<'new' | 'present' | 'keyless' | 'conflict'>
  copy(options: { withKeys: boolean }): Promise<void>
}

/** What another agent's files hold. */
export class Findings {
  readonly items: Item[] = []
  readonly unused: { source: string; what: string }[] = []
  /** Files that could not be read. */
  readonly problems: string[] = []

  /** Items whose ids would be alike are numbered. */
  add(item: Item): void {
    const earlier = this.items.filter(({ id }) => id.replace(/#\d+$/, '') === item.id).length
    this.items.push(earlier === 0 ? item : { ...item, id: `${item.id}#${earlier + 1}` })
  }

  skip(source: string, what: string): void {
    this.unused.push({ source, what })
  }

  /** Names the keys of `record` that are not among `used`. */
  skipOthers(source: string, { record, used, under }: { record: object; used: string[]; under?: string }): void {
    const others = Object.keys(record).filter(key => !used.includes(key))
    if (others.length > 0) this.skip(source, `${under ? `of ${under}: ` : ''}${others.join(', ')}`)
  }

  /** A broken file costs only itself. */
  attempt<T>(read: () => T): T | undefined {
    try {
      return read()
    } catch (error) {
      this.problems.push(messageOf(error))
      return undefined
    }
  }
}

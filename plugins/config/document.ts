import { type Document, isMap, isNode, isScalar, isSeq, parseDocument, visit, type YAMLMap, type YAMLSeq } from 'yaml'
import { DscodeError } from '../../lib/errors.ts'

/** A valid overlay's text, edited in place so that its comments and layout stay. */
export class OverlayDocument {
  readonly #document: Document
  readonly #items: YAMLSeq
  readonly #newline: string

  constructor(text: string) {
    const document: Document = parseDocument(text.replace(/\r\n?/g, '\n'), { merge: true })
    if (!isSeq(document.contents)) {
      const { commentBefore, comment } = document.contents ?? {}
      document.contents = Object.assign(document.createNode([]), { commentBefore, comment })
    }
    this.#document = document
    this.#items = document.contents as YAMLSeq
    this.#newline = text.includes('\r\n') ? '\r\n' : '\n'
    if (this.#items.items.length === 0) this.#items.flow = false
  }

  /** `path` starts at the row's entry, as in `['config', 'model']`. An undefined value removes the key. */
  set(id: string, path: readonly string[], value: unknown): void {
    const entries = this.#entriesOf(id)
    for (const entry of entries) refuseShared(entry, id)
    // Entries are merged in order, so only the last may be left to say anything of this key.
    const holder = value === undefined ? undefined : (entries.at(-1) ?? this.#append({ id }))
    for (const entry of entries) if (entry !== holder) remove(entry, path)
    if (holder) this.#put(holder, path, value)
    this.#drop(entries.filter(entry => entry.items.length === 1))
  }

  removeRow(id: string): void {
    this.#drop(this.#entriesOf(id))
  }

  toString(): string {
    return this.#document.toString({ lineWidth: 0 }).replaceAll('\n', this.#newline)
  }

  #entriesOf(id: string): YAMLMap[] {
    const entries = this.#items.items.flatMap(item => insertedBy(item)?.items ?? [item])
    return entries.filter(isMap).filter(entry => entry.get('id') === id)
  }

  #append(entry: object): YAMLMap {
    const node = this.#document.createNode(entry) as YAMLMap
    this.#items.add(node)
    return node
  }

  #put(map: YAMLMap, [step = '', ...rest]: readonly string[], value: unknown): void {
    const key = keyIn(map, step)
    const old: unknown = map.get(key, true)
    if (rest.length > 0 && isMap(old)) {
      this.#put(old, rest, value)
      return
    }
    const node = this.#document.createNode(rest.reduceRight((inner, name) => ({ [name]: inner }), value))
    if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore })
    map.set(key, node)
  }

  #drop(entries: unknown[]): void {
    for (const item of [...this.#items.items]) {
      const inserted = insertedBy(item)
      if (inserted) inserted.items = inserted.items.filter(row => !entries.includes(row))
      if (!entries.includes(item) && inserted?.items.length !== 0) continue
      // A comment above an entry may head those that follow it, or the whole file.
      const index = this.#items.items.indexOf(item)
      const next = this.#items.items[index + 1]
      const above = isNode(item) ? item.commentBefore : undefined
      if (above && isNode(next)) next.commentBefore = [above, next.commentBefore].filter(Boolean).join('\n')
      this.#items.items.splice(index, 1)
    }
  }
}

function insertedBy(item: unknown): YAMLSeq | undefined {
  const rows: unknown = isMap(item) ? item.get('insert', true) : undefined
  return isSeq(rows) ? rows : undefined
}

/** YAML reads a key such as `4.1` as a number. */
function keyIn(map: YAMLMap, name: string): unknown {
  return map.items.find(({ key }) => isScalar(key) && String(key.value) === name)?.key ?? name
}

/** Takes away the mappings that this leaves empty, too. */
function remove(map: YAMLMap, [step = '', ...rest]: readonly string[]): void {
  const key = keyIn(map, step)
  const inner: unknown = map.get(key, true)
  if (rest.length > 0) {
    if (!isMap(inner) || inner.items.length === 0) return
    remove(inner, rest)
    if (inner.items.length > 0) return
  }
  map.delete(key)
}

/** A change to a shared value would reach other rows, or not take effect. */
function refuseShared(entry: YAMLMap, id: string): void {
  visit(entry, {
    Node(_key, node) {
      if (!('anchor' in node && node.anchor) && (isScalar(node) || isMap(node) || isSeq(node))) return
      const message = `The entry for "${id}" in config.yml uses a YAML anchor or alias.`
      throw new DscodeError('CONFIG_SHARED', { message, hint: 'Make this change in an editor.' })
    },
  })
}

import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { compose } from '../../host/compose.ts'
import { formatRows } from '../../host/format.ts'
import { parseOverlay } from '../../host/overlay.ts'
import { isRecord } from '../../lib/records.ts'

const SEEDED = { seed: 20261, numRuns: 40 }
const IDS = ['a', 'b', 'c']
const BASE = [{ insert: IDS.map(id => ({ id, name: `./${id}.mjs` })) }]

const key = fc.constantFrom('x', 'y', 'constructor')
const leaf = fc.oneof(fc.constant(null), fc.integer(), fc.boolean(), fc.string(), fc.array(fc.integer()))
const mapping = value => fc.dictionary(key, value, { noNullPrototype: true })
const config = mapping(fc.oneof(leaf, mapping(fc.oneof(leaf, mapping(leaf)))))
const change = fc.record({ id: fc.constantFrom(...IDS), config, disabled: fc.boolean() }, { requiredKeys: ['id'] })
const overlays = fc.array(fc.array(change, { maxLength: 4 }), { maxLength: 4 })

const layersOf = (lists, write = JSON.stringify, file = 'patch.json') =>
  Promise.all(lists.map(list => parseOverlay({ file, text: write(list) })))
const rowsOf = overlays => compose(overlays).map(({ entries, ...row }) => row)

const at = (value, path) =>
  path.reduce((inner, key) => (Object.hasOwn(inner ?? 0, key) ? inner[key] : undefined), value)
const pathsIn = value =>
  isRecord(value) ? Object.keys(value).flatMap(key => [[key], ...pathsIn(value[key]).map(path => [key, ...path])]) : []

/** Read from the last patch backwards: the first that sets this path, or replaces a mapping above it, decides. */
function lastWord(patches, path) {
  for (const patch of patches.toReversed()) {
    if (at(patch, path) !== undefined) return at(patch, path) ?? undefined
    const above = path.map((_, length) => at(patch, path.slice(0, length)))
    if (above.some(value => value !== undefined && !isRecord(value))) return undefined
  }
}

test('at every path of every row, the last overlay that speaks of it wins', async () => {
  const property = fc.asyncProperty(overlays, async lists => {
    const rows = rowsOf(await layersOf([BASE, ...lists]))
    expect(rows.map(row => row.id)).toEqual(IDS)
    for (const row of rows) {
      const changes = lists.flat().filter(({ id }) => id === row.id)
      const patches = changes.map(({ config = {} }) => config)
      expect(row.disabled).toBe(changes.findLast(({ disabled }) => disabled !== undefined)?.disabled)
      for (const path of [row.config, ...patches].flatMap(pathsIn)) {
        const expected = lastWord(patches, path)
        if (isRecord(expected)) expect(isRecord(at(row.config, path))).toBe(true)
        else expect(at(row.config, path)).toEqual(expected)
      }
    }
  })
  await fc.assert(property, SEEDED)
})

test('the rows are the same from YAML, from one file, from the same overlays twice, and from a dump', async () => {
  const property = fc.asyncProperty(overlays, async lists => {
    const overlays = await layersOf([BASE, ...lists])
    const rows = rowsOf(overlays)
    expect(rowsOf(await layersOf([[...BASE, ...lists.flat()]], stringify, 'patch.yml'))).toEqual(rows)
    expect(rowsOf([...overlays, ...overlays.slice(1)])).toEqual(rows)
    const insert = parse(formatRows(compose(overlays))).map(({ layers, ...row }) => row)
    expect(rowsOf(await layersOf([[{ insert }]]))).toEqual(rows)
  })
  await fc.assert(property, SEEDED)
})

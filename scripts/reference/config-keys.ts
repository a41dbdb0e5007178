import { isRecord } from '../../lib/records.ts'
import type { JsonSchema } from '../../lib/schema.ts'
import { HARMLESS_KEYS } from '../../rows/project-rules.ts'
import { configSchemas, insertionSchema } from '../release/schemas.ts'
import { innerSchemasOf } from './inner-schemas.ts'
import { code, GENERATED, page, table, wrapped } from './markdown.ts'

/** A longer default, such as the system prompt, would not fit in a table. */
const LONGEST_DEFAULT = 70

const INTRODUCTION = `This page lists every setting of dscode. dscode is made of plugins, and each has a *row* in the configuration: an id, such as
\`shell\`, with that plugin's settings. Name a setting as \`ROW.KEY\`, to save it or to change it for one run:

\`\`\`sh
dscode config set shell.timeoutSeconds 600
dscode exec --set shell.timeoutSeconds=600 "run the tests"
\`\`\`

The first command writes this to \`~/.dscode/config.yml\`, which you can also edit:

\`\`\`yaml
- id: shell
  config: { timeoutSeconds: 600 }
\`\`\`

Such a file is an *overlay*; [Configuration](configuration.md) says how several combine. In the keys below, \`NAME\` stands for a
name that you choose, and \`[]\` for each item of a list. A *Host* is the dscode process that serves one project.`

export async function configKeysPage(): Promise<string> {
  const rows = [...(await configSchemas())].sort(([one], [other]) => (one < other ? -1 : 1))
  const hasKeys = (schema: JsonSchema): boolean => keysOf(schema).length > 0
  const sections = rows
    .filter(([, schema]) => hasKeys(schema))
    .flatMap(([id, schema]) => [
      `## ${id}`,
      keyTable(id, schema),
      ...innerSchemasOf(id).flatMap(inner => [
        `### ${inner.heading}`,
        inner.where,
        keyTable(inner.heading, inner.schema),
      ]),
    ])
  const bare = rows.filter(([, schema]) => !hasKeys(schema)).map(([id]) => id)
  return page([
    '# Config keys',
    GENERATED,
    INTRODUCTION,
    ...sections,
    '## Rows without keys',
    listOf(bare),
    '## Keys that a project may set',
    "A project's own overlay may insert plugins. Of the built-in rows' keys, it may set only these:",
    listOf(HARMLESS_KEYS),
    '## Keys of a row',
    'An entry of an overlay changes the row that has its `id`. An entry `insert` holds a list of new rows.',
    keyTable('A row', (insertionSchema().properties as { insert: { items: JsonSchema } }).insert.items),
  ])
}

function listOf(names: string[]): string {
  return wrapped(`${names.map(code).join(', ')}.`)
}

/** Every key at any depth, by its path. */
function keysOf(schema: JsonSchema, path = ''): [path: string, schema: JsonSchema][] {
  const own = Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>)
  return [
    ...own.flatMap(([key, value]): [string, JsonSchema][] => {
      const below = path ? `${path}.${key}` : key
      return [[below, value], ...keysOf(value, below)]
    }),
    ...(isRecord(schema.additionalProperties) ? keysOf(schema.additionalProperties, `${path}.NAME`) : []),
    ...(isRecord(schema.items) ? keysOf(schema.items, `${path}[]`) : []),
  ]
}

export function keyTable(owner: string, schema: JsonSchema): string {
  const rows = keysOf(schema).map(([path, key]) => {
    if (!key.description)
      throw new Error(`${owner}: ${path} has no description. Put a doc comment on it in its schema.`)
    return [code(path), valuesOf(key), defaultOf(key), String(key.description)]
  })
  return table(['Key', 'Values', 'Default', 'Meaning'], rows)
}

function valuesOf(schema: JsonSchema): string {
  if (Array.isArray(schema.enum)) return schema.enum.map(code).join(', ')
  if (schema.type === 'integer') return `whole number${rangeOf(schema)}`
  if (schema.type === 'number') return `number${rangeOf(schema)}`
  if (schema.type === 'array')
    return isRecord(schema.items) && schema.items.enum ? `list of ${valuesOf(schema.items)}` : 'list'
  return { boolean: '`true`, `false`', string: 'text', object: 'mapping' }[String(schema.type)] ?? ''
}

function rangeOf({ minimum, exclusiveMinimum, maximum }: JsonSchema): string {
  const bound = (word: string, value: unknown): string =>
    typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER ? ` ${word} ${value}` : ''
  return (bound('above', exclusiveMinimum) || bound('from', minimum)) + bound('up to', maximum)
}

function defaultOf({ default: value }: JsonSchema): string {
  if (value === undefined || isRecord(value)) return ''
  const text = Array.isArray(value) ? `[${value.join(', ')}]` : String(value)
  if (text === '' || text === '[]') return ''
  return text.length > LONGEST_DEFAULT ? 'built in' : code(text)
}

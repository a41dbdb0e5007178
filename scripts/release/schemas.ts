import { join } from 'node:path'
import * as z from 'zod'
import type { LoadedPlugin } from '../../host/load.ts'
import { change, insertion } from '../../host/overlay.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { isRecord } from '../../lib/records.ts'
import type { JsonSchema } from '../../lib/schema.ts'
import { builtInRows } from '../../rows/built-in.ts'
import { importBuiltIn } from '../../rows/modules.ts'
import { commentsOf, described } from '../reference/key-comments.ts'
import { execRecord } from './event-schema.ts'

const DRAFT = 'http://json-schema.org/draft-07/schema#'
const OVERLAY_SOURCE = join(packageRoot, 'host/overlay.ts')

export function toJsonSchema(schema: unknown): JsonSchema {
  const options = { target: 'draft-7', io: 'input', unrepresentable: 'any' } as const
  const { $schema, ...rest } = z.toJSONSchema(schema as z.ZodType, options)
  return rest
}

/** The config of each built-in row, by id, with its keys' descriptions. */
export async function configSchemas(): Promise<Map<string, JsonSchema>> {
  const schemas = new Map<string, JsonSchema>()
  for (const { fields } of await builtInRows()) {
    const folder = String(fields.name).replace('dscode:', '')
    const { default: plugin } = (await importBuiltIn(folder)) as { default: LoadedPlugin }
    const comments = commentsOf(join(packageRoot, 'plugins', folder, 'index.ts'), 'default')
      .get('config')
      ?.inner()
    schemas.set(fields.id, plugin.config ? described(toJsonSchema(plugin.config), comments ?? new Map()) : {})
  }
  return schemas
}

export function insertionSchema(): JsonSchema {
  return described(toJsonSchema(insertion), commentsOf(OVERLAY_SOURCE, 'insertion'))
}

/** An overlay holds a patch: it may leave any key to another layer, or remove it with null. Lists are given whole. */
function asPatch(schema: JsonSchema): JsonSchema {
  const { required, properties, additionalProperties, ...patch } = schema
  const member = (value: unknown): unknown => {
    if (!isRecord(value)) return value
    const { description, ...form } = value
    return { description, anyOf: [asPatch(form), { type: 'null' }] }
  }
  if (isRecord(properties)) {
    patch.properties = Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, member(value)]))
  }
  if (additionalProperties !== undefined) patch.additionalProperties = member(additionalProperties)
  const forms = (patch.anyOf ?? patch.oneOf) as JsonSchema[] | undefined
  return forms ? { ...patch, oneOf: undefined, anyOf: forms.map(asPatch) } : patch
}

async function overlaySchema(): Promise<JsonSchema> {
  const byRow = [...(await configSchemas())].map(([id, config]) => ({
    // With a name, the row has another module, whose config is its own affair.
    if: { properties: { id: { const: id }, name: false } },
    // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
    then: { properties: { config: { anyOf: [asPatch(config), { type: 'null' }] } } },
  }))
  const row = described(toJsonSchema(change), commentsOf(OVERLAY_SOURCE, 'change'))
  return {
    $schema: DRAFT,
    title: 'A dscode overlay',
    type: ['array', 'null'],
    items: { anyOf: [{ ...row, allOf: byRow }, insertionSchema()] },
  }
}

function eventsSchema(): JsonSchema {
  const description = 'Later versions may add fields and types of record: skip what you do not know.'
  return { $schema: DRAFT, title: 'One line of dscode exec --json', description, ...toJsonSchema(execRecord) }
}

/** By file name in schemas/. */
export async function publishedSchemas(): Promise<Record<string, JsonSchema>> {
  return { 'overlay.schema.json': await overlaySchema(), 'events.schema.json': eventsSchema() }
}

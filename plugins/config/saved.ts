import { compose, type Row } from '../../host/compose.ts'
import type { LoadedPlugin } from '../../host/load.ts'
import { parseOverlay } from '../../host/overlay.ts'
import { DscodeError } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { check, describeProblems, type Problem, type Schema } from '../../lib/schema.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { updateFile } from '../../lib/update-file.ts'
import { addedOverlay } from '../../rows/added-overlay.ts'
import { builtInRows } from '../../rows/built-in.ts'
import { importBuiltIn } from '../../rows/modules.ts'
import { insertedIds, takenIds } from '../../rows/overlays.ts'
import type { ConfigChange, ConfigKey } from './api.ts'
import { OverlayDocument } from './document.ts'

const BUILT_IN = 'dscode:'

/** The user's overlay as it is on disk, over the manifest. */
export class SavedConfig {
  readonly #home: string
  readonly #file: string

  constructor({ home, file }: { home: string; file: string }) {
    this.#home = home
    this.#file = file
  }

  async get({ row: id, path, defaults }: ConfigKey & { defaults?: boolean }): Promise<unknown> {
    const row = rowIn(await this.#compose(), id)
    const schema = defaults ? await schemaOf(row) : undefined
    if (!schema) return valueAt(row.config, path)
    const checked = await check(schema, row.config)
    const value = valueAt(checked.problems ? row.config : checked.value, path)
    const [keys, [key]] = [keysOf(schema), path]
    if (value !== undefined || key === undefined || !keys || keys.includes(key)) return value
    throw refusal(row, schema, [{ path: [key], message: 'unknown key' }])
  }

  setAll(changes: readonly ConfigChange[]): Promise<void> {
    return this.#edit(
      changes.map(({ row }) => row),
      document => {
        for (const { row, path, value } of changes) document.set(row, ['config', ...path], value)
      },
    )
  }

  removeRow(id: string): Promise<void> {
    return this.#edit([], document => document.removeRow(id))
  }

  /** `ids` are rows that must exist, and whose config the edit must not make worse. */
  #edit(ids: string[], edit: (document: OverlayDocument) => void): Promise<void> {
    const change = async (text: string): Promise<string> => {
      const before = await this.#compose(text)
      const touched = [...new Set(ids)].map(id => rowIn(before, id))
      const document = new OverlayDocument(text)
      edit(document)
      const edited = document.toString()
      const after = await this.#compose(edited)
      for (const row of touched) await refuseNewProblems(row, rowIn(after, row.id))
      return edited
    }
    return updateFile({ home: this.#home, file: this.#file, change })
  }

  /** An entry for a row that is not there is left for the next start to judge. */
  async #compose(text = readTextIfPresent(this.#file) ?? ''): Promise<Row[]> {
    const [builtIn, own] = [await builtInRows(), await parseOverlay({ file: this.#file, text })]
    const added = await addedOverlay(this.#home, takenIds([builtIn, own])).catch(() => [])
    const entries = [...builtIn, ...added, ...own]
    const ids = insertedIds([entries])
    return compose([entries.filter(({ fields }) => ids.has(fields.id))])
  }
}

function rowIn(rows: Row[], id: string): Row {
  const row = rows.find(candidate => candidate.id === id)
  if (row) return row
  const hint = `Choose one of: ${rows.map(each => each.id).join(', ')}.`
  throw new DscodeError('ROW_UNKNOWN', { message: `No row has the id "${id}".`, hint })
}

function valueAt(config: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), config)
}

async function schemaOf({ name }: Row): Promise<Schema | undefined> {
  if (!name.startsWith(BUILT_IN)) return undefined
  return ((await importBuiltIn(name.slice(BUILT_IN.length))) as { default: LoadedPlugin }).default.config
}

function keysOf(schema: Schema): string[] | undefined {
  return 'shape' in schema && isRecord(schema.shape) ? Object.keys(schema.shape) : undefined
}

/** Faults that were there before are let be, so that a row with several can be mended one key at a time. */
async function refuseNewProblems(before: Row, after: Row): Promise<void> {
  const schema = await schemaOf(after)
  if (!schema) return
  const identify = ({ config }: Row, problem: Problem): string =>
    JSON.stringify([problem, valueAt(config, problem.path)])
  const old = ((await check(schema, before.config)).problems ?? []).map(problem => identify(before, problem))
  const { problems = [] } = await check(schema, after.config)
  const added = problems.filter(problem => !old.includes(identify(after, problem)))
  if (added.length > 0) throw refusal(after, schema, added)
}

function refusal({ id }: Row, schema: Schema, problems: Problem[]): DscodeError {
  const keys = keysOf(schema)
  const hint = keys && `This row takes ${keys.join(', ') || 'no config'}.`
  return new DscodeError('ROW_CONFIG', { message: `Bad config for "${id}": ${describeProblems(problems)}.`, hint })
}

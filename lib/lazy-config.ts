import type * as z from 'zod'
import { isRecord } from './records.ts'
import type { Schema } from './schema.ts'

type ObjectSchema<Config> = z.ZodType<Config> & Pick<z.ZodObject, 'shape'>

/** A row's config schema that is built only once a key is set. Most starts set none, and zod builds slowly. */
export class LazyConfig<Config extends object> implements Schema<Config> {
  readonly '~standard': Schema<Config>['~standard']
  readonly #build: () => ObjectSchema<Config>
  #schema: ObjectSchema<Config> | undefined

  /** `defaults` is what the schema makes of an empty config. */
  constructor(defaults: NoInfer<Config>, build: () => ObjectSchema<Config>) {
    this.#build = build
    const isEmpty = (config: unknown): boolean => isRecord(config) && Object.keys(config).length === 0
    this['~standard'] = {
      validate: config => (isEmpty(config) ? { value: { ...defaults } } : this.schema['~standard'].validate(config)),
    }
  }

  get schema(): ObjectSchema<Config> {
    this.#schema ??= this.#build()
    return this.#schema
  }

  /** Error messages list its keys. */
  get shape(): z.ZodObject['shape'] {
    return this.schema.shape
  }
}

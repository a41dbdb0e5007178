import { spelled } from '../../kit/synonyms.ts'
import { asList, isRecord, recordAt } from '../../lib/records.ts'
import type { Problem } from '../../lib/schema.ts'
import { type Form, type Forms, fits, valuesOf } from './forms.ts'
import { nameMeant } from './spelling.ts'

type Fields = Record<string, unknown>

interface Place {
  path: string[]
  /** The validator objected to this value or to one around it, so it may be changed. */
  isFaulty: boolean
  /** The value has just been put in a list. A list of lists would take it again, perhaps for ever. */
  isWrapped?: boolean
}

/** A key that its schema neither names nor expressly allows. */
export interface Stray {
  path: string[]
  /** The parameter that it is another spelling of. */
  meant?: string
}

interface Options {
  forms: Forms
  /** What the validator said of the arguments as they are. */
  problems: Problem[]
  /** A key that the schema does not name reaches the tool, unless the schema forbids it. */
  keepsStrays: boolean
  /** No number becomes text, since one was not written as it would read. */
  keepsNumbers: boolean
}

/** One pass over a call's arguments, which brings names and values to what the schema asks where the meaning is plain. */
export class Conversion {
  readonly strays: Stray[] = []
  /** Otherwise the result equals what was given. */
  hasChanged = false
  readonly #options: Options
  readonly #faults: Set<string>

  constructor(options: Options) {
    this.#options = options
    this.#faults = new Set(options.problems.map(({ path }) => path.join('\0')))
  }

  apply(args: Fields, schema: unknown): Fields {
    return this.#object(args, this.#options.forms.of(schema), { path: [], isFaulty: this.#faults.has('') })
  }

  #value(given: unknown, forms: Form[], place: Place): unknown {
    const reading = place.isFaulty && !fitsAny(given, forms) ? plainReading(given, forms, place) : given
    const isGuess = this.#options.keepsNumbers && typeof given === 'number' && typeof reading === 'string'
    const value = isGuess ? given : reading
    this.hasChanged ||= value !== given
    const fitting = forms.filter(form => fits(value, form))
    if (isRecord(value)) return this.#object(value, fitting, place)
    if (!Array.isArray(value)) return value
    return value.map((item, index) => {
      const itemForms = this.#formsWithin(fitting, form => schemaOfItem(form, index))
      return this.#value(item, itemForms, { ...this.#below(place, String(index)), isWrapped: item === given })
    })
  }

  #object(given: Fields, choices: Form[], place: Place): Fields {
    const forms = likeliest(given, choices)
    if (forms.every(form => !form.properties && !isRecord(form.additionalProperties))) return given
    const names = [...new Set(forms.flatMap(form => Object.keys(recordAt(form, 'properties'))))]
    const converted = new Map<string, unknown>()
    for (const [key, value] of Object.entries(given)) {
      const like = nameMeant(key, names)
      const meant = like && !Object.hasOwn(given, like) && !converted.has(like) ? like : undefined
      const name = meant && (isRequired(meant, forms) || !this.#reachesTool(forms)) ? meant : key
      const inner = name === key ? this.#below(place, key) : { path: [...place.path, name], isFaulty: true }
      const innerForms = this.#formsWithin(forms, form => schemaOfKey(form, name))
      const isLeftOut = !isRequired(name, forms) && this.#meansNothing(value, innerForms, inner)
      this.hasChanged ||= isLeftOut || name !== key
      if (isLeftOut) continue
      converted.set(name, this.#value(value, innerForms, inner))
      const isStray = !names.includes(name) && !forms.some(invitesOthers)
      if (isStray && value !== null && value !== undefined) this.strays.push({ path: inner.path, meant })
    }
    return Object.fromEntries(converted)
  }

  /** Each only once, or those of a recursive union would multiply at every level. */
  #formsWithin(forms: Form[], schemaOfPart: (form: Form) => unknown): Form[] {
    return [...new Set(forms.flatMap(form => this.#options.forms.of(schemaOfPart(form))))]
  }

  /** Models write null for an argument that they mean to leave out. */
  #meansNothing(value: unknown, forms: Form[], { path, isFaulty }: Place): boolean {
    if (value === null && this.#faults.has(path.join('\0'))) return true
    return isFaulty && (value === null || value === 'null') && !fitsAny(value, forms) && !fitsAny(null, forms)
  }

  #reachesTool(forms: Form[]): boolean {
    return forms.some(form => invitesOthers(form) || (this.#options.keepsStrays && form.additionalProperties !== false))
  }

  #below({ path, isFaulty }: Place, step: string): Place {
    const inner = [...path, step]
    return { path: inner, isFaulty: isFaulty || this.#faults.has(inner.join('\0')) }
  }
}

function fitsAny(value: unknown, forms: Form[]): boolean {
  return forms.some(form => fits(value, form))
}

function isRequired(name: string, forms: Form[]): boolean {
  return forms.every(form => asList(form.required).includes(name))
}

function invitesOthers({ properties, additionalProperties, patternProperties }: Form): boolean {
  return Boolean(!properties || additionalProperties || patternProperties)
}

function schemaOfKey(form: Form, key: string): unknown {
  const properties = recordAt(form, 'properties')
  if (Object.hasOwn(properties, key)) return properties[key]
  return form.patternProperties ? true : form.additionalProperties
}

function schemaOfItem({ prefixItems, items }: Form, index: number): unknown {
  return asList(prefixItems)[index] ?? (Array.isArray(items) ? items[index] : items)
}

/** Of a union, the members whose tag, such as `kind: "circle"`, the value does not contradict. */
function likeliest(given: Fields, forms: Form[]): Form[] {
  if (forms.length < 2) return forms
  const tagged = forms.filter(form =>
    Object.entries(recordAt(form, 'properties')).every(
      ([key, schema]) =>
        !Object.hasOwn(given, key) || !isRecord(schema) || !valuesOf(schema) || fits(given[key], schema),
    ),
  )
  return tagged.length > 0 ? tagged : forms
}

/** What a value that fits none of the forms stands for, if there is no doubt of it. Else the value itself. */
function plainReading(value: unknown, forms: Form[], { isWrapped }: Place): unknown {
  if (Array.isArray(value)) return value.length === 1 && fitsAny(value[0], forms) ? value[0] : value
  const listed = forms.flatMap(form => valuesOf(form) ?? []).filter(each => typeof each === 'string')
  const readings = typeof value === 'string' ? [spelled(value), nameMeant(value, listed)] : [exactText(value)]
  const reading = readings.find(each => each !== undefined && fitsAny(each, forms))
  if (reading !== undefined) return reading
  return !isWrapped && isSingle(value) && forms.some(({ type }) => type === 'array') ? [value] : value
}

/** A fraction has no exact text: 1.10 arrives as 1.1. */
function exactText(value: unknown): string | undefined {
  return typeof value === 'boolean' || Number.isSafeInteger(value) ? String(value) : undefined
}

/** Blank text may mean no items, and text with commas, lines or a list's brackets may mean several. */
function isSingle(value: unknown): boolean {
  if (typeof value !== 'string') return value !== null && value !== undefined
  const text = value.trim()
  const looksLikeList = /[,\n]|^\[\s*["'{]/.test(text) || (text.startsWith('[') && text.endsWith(']'))
  return isRecord(spelled(text)) || (text !== '' && text !== 'null' && !looksLikeList)
}

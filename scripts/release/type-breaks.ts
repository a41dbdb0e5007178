// TypeScript's own assignability cannot judge a release: it lets a method's parameter narrow and an optional field
// vanish, and it refuses a new event. So the old and new types are walked side by side.
import {
  type Checker,
  type Signature,
  SymbolFlags,
  type Type,
  TypeFlags,
  type Symbol as TypeSymbol,
} from 'typescript/sync'
import { type Declarations, exportsOf, targetOf, withProgram } from './declarations.ts'
import {
  areCounterparts,
  isCase,
  isOptional,
  membersOf,
  nameOf,
  partsOf,
  requiredParameters,
  type Shape,
  shapeOf,
} from './type-shape.ts'

/** Programs pass these on, but only dscode makes them, so they may gain required members. */
const MADE_BY_DSCODE = new Set([
  'PluginContext',
  'Session',
  'Turn',
  'Call',
  'ToolContext',
  'DescribeContext',
  'Attempt',
])

interface Place {
  /** From the nearest named type, as in `Agent.hooks.step`. */
  path: string
  /** Who makes the value that has this type. The other side reads it. */
  maker: 'dscode' | 'program'
}

const within = ({ path, maker }: Place, step: string): Place => ({ path: path + step, maker })
const reversed = ({ path, maker }: Place): Place => ({ path, maker: maker === 'dscode' ? 'program' : 'dscode' })
const fewest = (trials: string[][]): string[] | undefined => trials.sort((one, other) => one.length - other.length)[0]

/** One line for each change that could break a program written against `released`. */
export function typeBreaks(released: Declarations, current: Declarations): string[] {
  return withProgram([released, current], (_program, checker) => {
    const comparison = new Comparison(checker)
    const exported = exportsOf(checker, current)
    const breaks = [...exportsOf(checker, released)].flatMap(([name, was]) => {
      const now = exported.get(name)
      return now ? comparison.exports(was, now, name) : `${name} is gone`
    })
    return [...new Set(breaks)].sort()
  })
}

class Comparison {
  readonly #checker: Checker
  readonly #shapes = new Map<number, Shape>()
  readonly #compared = new Map<string, string[]>()

  constructor(checker: Checker) {
    this.#checker = checker
  }

  exports(was: TypeSymbol, now: TypeSymbol, path: string): string[] {
    const checker = this.#checker
    const place: Place = { path, maker: 'dscode' }
    const [old, fresh] = [targetOf(checker, was), targetOf(checker, now)]
    if (!(checker.getSymbolFlags(was, true) & SymbolFlags.Value)) {
      if (requiredTypeArguments(fresh) > requiredTypeArguments(old)) return [`${path} needs another type argument`]
      return this.#types(checker.getDeclaredTypeOfSymbol(old), checker.getDeclaredTypeOfSymbol(fresh), place)
    }
    if (!(checker.getSymbolFlags(now, true) & SymbolFlags.Value)) return [`${path} is now only a type`]
    return this.#types(checker.getTypeOfSymbol(old), checker.getTypeOfSymbol(fresh), place)
  }

  #shape(type: Type): Shape {
    const shape = this.#shapes.get(type.id) ?? shapeOf(this.#checker, type)
    this.#shapes.set(type.id, shape)
    return shape
  }

  /** Any type, taken as a union of one or more members. */
  #types(was: Type, now: Type, place: Place): string[] {
    if (was.id === now.id) return []
    const [old = [], fresh = []] = [was, now].map(type => membersOf(type).map(member => this.#shape(member)))
    const name = nameOf(was)
    const at = name && name === nameOf(now) ? { ...place, path: name } : place
    if (at.maker === 'program') return old.flatMap(shape => this.#stillTaken(shape, fresh, at))
    if (was.flags & TypeFlags.Void) return []
    const lost = old.filter(shape => isCase(shape) && !fresh.some(other => areCounterparts(shape, other)))
    return [
      ...lost.map(shape => `${at.path} is never ${this.#describe(shape)} now`),
      ...fresh.flatMap(shape => this.#expected(shape, old, at)),
    ]
  }

  /** Whatever a program could make must still be taken. */
  #stillTaken(was: Shape, fresh: Shape[], place: Place): string[] {
    const trials = fresh.filter(now => areCounterparts(was, now)).map(now => this.#pair(was, now, place))
    if (trials.length === 0 && fresh.some(now => this.#checker.isTypeAssignableTo(was.type, now.type))) return []
    return fewest(trials) ?? [`${place.path} no longer takes ${this.#describe(was)}`]
  }

  /** Whatever dscode makes must be what a program expects, or a new case beside others, which programs skip. */
  #expected(now: Shape, old: Shape[], place: Place): string[] {
    const trials = old.filter(was => areCounterparts(was, now)).map(was => this.#pair(was, now, place))
    const allows = (was: Shape): boolean =>
      (isCase(was) && isCase(now) && was.kind === now.kind) || this.#checker.isTypeAssignableTo(now.type, was.type)
    return fewest(trials) ?? (old.some(allows) ? [] : [`${place.path} may now be ${this.#describe(now)}`])
  }

  #describe({ type, tags }: Shape): string {
    const fields = [...tags].map(([name, words]) => `${name}: "${words.join('" | "')}"`)
    return fields.length > 0 ? `{ ${fields.join(', ')} }` : this.#checker.typeToString(type)
  }

  #pair(was: Shape, now: Shape, place: Place): string[] {
    const isHandle = partsOf(was.type).some(part => MADE_BY_DSCODE.has(nameOf(part) ?? ''))
    const at: Place = { path: nameOf(was.type) ?? place.path, maker: isHandle ? 'dscode' : place.maker }
    const key = `${was.type.id} ${now.type.id} ${at.maker}`
    if (was.type.id !== now.type.id && !this.#compared.has(key)) {
      // A type that contains itself finds this, and so ends the walk.
      this.#compared.set(key, [])
      this.#compared.set(key, [...new Set(this.#insides(was, now.type, at))])
    }
    return this.#compared.get(key) ?? []
  }

  #insides({ kind, type: was }: Shape, now: Type, place: Place): string[] {
    if (kind === 'object') return this.#objects(was, now, place)
    if (kind === 'tuple') return this.#lists(this.#argumentsOf(was), this.#argumentsOf(now), place)
    if (kind === 'library') return this.#libraryTypes(was, now, place)
    if (was.isIndexedAccessType() && now.isIndexedAccessType() && kind === 'lookup') {
      return this.#fields(was.getObjectType(), now.getObjectType(), place)
    }
    if (!was.isTypeParameter() || !now.isTypeParameter()) return []
    const any = this.#checker.getUnknownType()
    return this.#types(was.getConstraint() ?? any, now.getConstraint() ?? any, { ...place, maker: 'program' })
  }

  #argumentsOf(type: Type): readonly Type[] {
    return type.isTypeReference() ? this.#checker.getTypeArguments(type) : []
  }

  #lists(old: readonly Type[], fresh: readonly Type[], place: Place): string[] {
    if (place.maker === 'program' && fresh.length > old.length) return [`${place.path} needs another item`]
    return old.flatMap((was, index) => {
      const [now, at] = [fresh[index], within(place, `[${index}]`)]
      return now ? this.#types(was, now, at) : `${at.path} is gone`
    })
  }

  /** Promises, arrays and the like hold what their maker made. A hook's second type argument is what a tap returns. */
  #libraryTypes(was: Type, now: Type, place: Place): string[] {
    const [oldName = '', newName = ''] = [was, now].map(type => type.getSymbol()?.name)
    const madeAs = place.maker === 'dscode' ? newName : oldName
    if (oldName !== newName && madeAs.startsWith('Readonly')) return [`${place.path} was ${oldName}, and is ${newName}`]
    const fresh = this.#argumentsOf(now)
    return this.#argumentsOf(was).flatMap((argument, index) => {
      const at = oldName.endsWith('Hook') && index === 1 ? reversed(within(place, ' result')) : place
      return this.#types(argument, fresh[index] ?? argument, at)
    })
  }

  #objects(was: Type, now: Type, place: Place): string[] {
    const required = place.maker === 'program' ? now.getProperties().filter(field => !isOptional(field)) : []
    const wasRequired = new Set(was.getProperties().flatMap(field => (isOptional(field) ? [] : field.name)))
    const formulas = (type: Type): string[] =>
      partsOf(type).flatMap(part => (this.#shape(part).kind === 'formula' ? this.#shape(part).family : []))
    return [
      ...required.flatMap(({ name }) => (wasRequired.has(name) ? [] : `${place.path}.${name} is now required`)),
      ...formulas(was).flatMap(text => (formulas(now).includes(text) ? [] : `${place.path} has lost ${text}`)),
      ...this.#fields(was, now, place),
      ...this.#indexes(was, now, place),
      ...this.#overloads(was.getCallSignatures(), now.getCallSignatures(), place),
      ...this.#overloads(was.getConstructSignatures(), now.getConstructSignatures(), place),
    ]
  }

  #fields(was: Type, now: Type, place: Place): string[] {
    const checker = this.#checker
    const fields = new Map(now.getProperties().map(field => [field.name, field]))
    return was.getProperties().flatMap(old => {
      const [fresh, at] = [fields.get(old.name), within(place, `.${old.name}`)]
      if (!fresh) return `${at.path} is gone`
      if (place.maker === 'dscode') {
        if (isOptional(fresh) && !isOptional(old)) return `${at.path} may now be missing`
        if (checker.isReadonlySymbol(fresh) && !checker.isReadonlySymbol(old)) return `${at.path} is now read-only`
      }
      return this.#types(checker.getTypeOfSymbol(old), checker.getTypeOfSymbol(fresh), at)
    })
  }

  #indexes(was: Type, now: Type, place: Place): string[] {
    const at = within(place, '[key]')
    return was.getIndexInfos().flatMap(({ keyType, valueType }) => {
      // `Record<string, never>` is an object with no fields yet.
      if (valueType.flags & TypeFlags.Never) return []
      const fresh = now.getIndexInfos().find(index => index.keyType.id === keyType.id)
      return fresh ? this.#types(valueType, fresh.valueType, at) : `${at.path} is gone`
    })
  }

  #overloads(old: readonly Signature[], fresh: readonly Signature[], place: Place): string[] {
    return old.flatMap(was => fewest(fresh.map(now => this.#calls(was, now, place))) ?? `${place.path} is no function`)
  }

  /** Whoever did not make a function makes its arguments. */
  #calls(was: Signature, now: Signature, place: Place): string[] {
    if (place.maker === 'dscode' && requiredParameters(now) > requiredParameters(was)) {
      return [`${place.path} needs another argument`]
    }
    const fresh = now.getParameters()
    const parameters = was.getParameters().flatMap((old, index) => {
      const [parameter, at] = [fresh[index], reversed(within(place, `(${old.name})`))]
      if (!parameter) return `${at.path} is gone`
      return this.#types(this.#checker.getTypeOfSymbol(old), this.#checker.getTypeOfSymbol(parameter), at)
    })
    return [...parameters, ...this.#types(was.getReturnType(), now.getReturnType(), within(place, '()'))]
  }
}

function requiredTypeArguments({ declarations }: TypeSymbol): number {
  const parameters: { defaultType?: unknown }[] = Reflect.get(declarations[0]?.resolve() ?? {}, 'typeParameters') ?? []
  return parameters.filter(({ defaultType }) => !defaultType).length
}

import {
  type Checker,
  type Signature,
  SymbolFlags,
  type Type,
  TypeFlags,
  TypeFormatFlags,
  type Symbol as TypeSymbol,
} from 'typescript/sync'

/** What decides how a type is compared, and with which members of a union. */
export interface Shape {
  type: Type
  /**
   * `plain`: a primitive or a literal. `object`: one of dscode's own objects or functions. `library`: a named type of
   * JavaScript, Node or a package. `lookup`: such as `EventData[Type]`. `formula`: any other that awaits a type argument.
   */
  kind: 'plain' | 'object' | 'library' | 'tuple' | 'parameter' | 'lookup' | 'formula'
  /** Types of one kind are counterparts only if this is the same. */
  family: string
  /** The fields that hold one of a few words, such as an event's `type`, and those words. */
  tags: Map<string, string[]>
}

export const membersOf = (type: Type): readonly Type[] => (type.isUnionType() ? type.getTypes() : [type])
export const partsOf = (type: Type): readonly Type[] => (type.isIntersectionType() ? type.getTypes() : [type])
export const isOptional = (field: TypeSymbol): boolean => (field.flags & SymbolFlags.Optional) !== 0

/** Undefined for an inline type. */
export function nameOf(type: Type): string | undefined {
  const symbol = type.getAliasSymbol() ?? type.getSymbol()
  const isNamed = symbol && symbol.flags & (SymbolFlags.Interface | SymbolFlags.TypeAlias | SymbolFlags.Class)
  return isNamed && !isFromLibrary(symbol) ? symbol.name : undefined
}

function isFromLibrary(symbol: TypeSymbol): boolean {
  return symbol.declarations.some(({ path }) => /\/node_modules\/|\/lib\.[\w.]+\.d\.ts$/.test(path))
}

export function shapeOf(checker: Checker, type: Type): Shape {
  const shape = (kind: Shape['kind'], family = ''): Shape => ({ type, kind, family, tags: new Map() })
  if (type.isTypeParameter()) return shape('parameter')
  if (type.isIndexedAccessType() && !isFormula(type.getObjectType())) return shape('lookup')
  if (type.isIndexedAccessType() || isFormula(type)) {
    return shape('formula', checker.typeToString(type, undefined, TypeFormatFlags.NoTruncation))
  }
  if (!type.isObjectType() && !type.isIntersectionType()) return shape('plain', checker.typeToString(type))
  if (checker.isTupleType(type)) return shape('tuple')
  const symbol = type.getSymbol()
  if (symbol && symbol.flags & (SymbolFlags.Interface | SymbolFlags.Class) && isFromLibrary(symbol)) {
    return shape('library', symbol.name.replace(/^Readonly/, ''))
  }
  return { ...shape('object'), tags: tagsOf(checker, type) }
}

function isFormula(type: Type): boolean {
  if (type.isMappedType()) return type.getProperties().length === 0 && type.getIndexInfos().length === 0
  return (type.flags & (TypeFlags.Conditional | TypeFlags.Substitution | TypeFlags.Index)) !== 0
}

function tagsOf(checker: Checker, type: Type): Shape['tags'] {
  const tags: Shape['tags'] = new Map()
  for (const field of type.getProperties()) {
    const members = membersOf(checker.getTypeOfSymbol(field))
    const words = members.flatMap(member => (member.isStringLiteralType() ? member.value : []))
    if (words.length > 0 && words.length === members.length) tags.set(field.name, words)
  }
  return tags
}

export function areCounterparts(one: Shape, other: Shape): boolean {
  const agrees = ([name, words]: [string, string[]]): boolean =>
    other.tags.get(name)?.some(word => words.includes(word)) ?? true
  return one.kind === other.kind && one.family === other.family && [...one.tags].every(agrees)
}

/** One of a union's cases, which programs tell apart by a word. */
export function isCase({ type, tags }: Shape): boolean {
  return type.isStringLiteralType() || tags.size > 0
}

export function requiredParameters(signature: Signature): number {
  return signature.getParameters().filter(({ valueDeclaration }) => {
    const node: object = valueDeclaration?.resolve() ?? {}
    return !Reflect.get(node, 'questionToken') && !Reflect.get(node, 'dotDotDotToken')
  }).length
}

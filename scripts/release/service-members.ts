import type { Checker, Type } from 'typescript/sync'
import { type Declarations, exportsOf, targetOf, withProgram } from './declarations.ts'
import { isOptional } from './type-shape.ts'

/** A function that a running service must have, such as `agent.send`, `host.warn` or `agent.hooks.step.tap`. */
export function serviceFunctions(types: Declarations): string[] {
  return withProgram([types], (_program, checker) => {
    const exported = exportsOf(checker, types)
    function typeNamed(name: string): Type {
      const symbol = exported.get(`dscode/plugin ${name}`)
      if (!symbol) throw new Error(`dscode/plugin does not export ${name}.`)
      return checker.getDeclaredTypeOfSymbol(targetOf(checker, symbol))
    }
    const services = [...fieldsOf(checker, typeNamed('Services')), ['host', typeNamed('HostService')] as const]
    return services.flatMap(([name, service]) => functionsOf(checker, service).map(path => `${name}.${path}`))
  })
}

function fieldsOf(checker: Checker, type: Type): (readonly [string, Type])[] {
  return type
    .getProperties()
    .flatMap(field => (isOptional(field) ? [] : [[field.name, checker.getTypeOfSymbol(field)]]))
}

function functionsOf(checker: Checker, service: Type): string[] {
  return fieldsOf(checker, service).flatMap(([name, type]) => {
    if (name === 'hooks') return fieldsOf(checker, type).map(([hook]) => `hooks.${hook}.tap`)
    return type.getCallSignatures().length > 0 ? name : []
  })
}

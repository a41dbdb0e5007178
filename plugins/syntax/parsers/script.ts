import { type ParseError, type ParserPlugin, parse } from '@babel/parser'
import type { Problem } from '../../../lib/problems.ts'

const PROPOSALS: ParserPlugin[] = [
  'decorators',
  'decoratorAutoAccessors',
  'deferredImportEvaluation',
  'sourcePhaseImports',
  'deprecatedImportAssert',
  'exportDefaultFrom',
]
/** Whether these are errors depends on the compiler's settings, or on what other files declare. */
const NO_SYNTAX_ERRORS = ['UnsupportedParameterDecorator', 'ModuleExportUndefined']
/** Declarations merge in TypeScript, in more ways than Babel knows. */
const NO_TYPESCRIPT_ERRORS = [...NO_SYNTAX_ERRORS, 'VarRedeclaration', 'DuplicateExport', 'DuplicateDefaultExport']

export function javascript(text: string): Problem[] {
  const plain = errorsIn(text, ['jsx'], NO_SYNTAX_ERRORS)
  const mayBeFlow = plain.length > 0 && /@(no)?flow\b|^(import|export) type /m.test(text)
  return mayBeFlow ? errorsIn(text, ['jsx', ['flow', { all: true }]], NO_TYPESCRIPT_ERRORS) : plain
}

export function typescript(text: string, path: string): Problem[] {
  // Qt keeps translations in `.ts` files.
  if (text.startsWith('<?xml')) return []
  const plugin: ParserPlugin = ['typescript', { dts: /\.d\.(\w+\.)?[cm]?ts$/.test(path) }]
  return errorsIn(text, path.endsWith('x') ? [plugin, 'jsx'] : [plugin], NO_TYPESCRIPT_ERRORS)
}

function errorsIn(text: string, plugins: ParserPlugin[], ignored: string[]): Problem[] {
  return parseErrors(text, plugins)
    .filter(({ reasonCode }) => !ignored.includes(reasonCode))
    .map(({ loc, message }) => ({
      line: loc.line,
      column: loc.column + 1,
      message: message.replace(/ \(\d+:\d+\)$/, ''),
    }))
}

function parseErrors(text: string, plugins: ParserPlugin[]): ParseError[] {
  try {
    const { errors } = parse(text, {
      sourceType: 'unambiguous',
      errorRecovery: true,
      attachComment: false,
      allowReturnOutsideFunction: true,
      allowUndeclaredExports: true,
      plugins: [...plugins, ...PROPOSALS],
    })
    return errors ?? []
  } catch (error) {
    if (error instanceof SyntaxError && 'loc' in error) return [error as ParseError]
    throw error
  }
}

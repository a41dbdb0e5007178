// What to `import()` in place of the package, which is CommonJS and would have only a default export in the bundle.
import { CST, type Document, Lexer, Parser, parseDocument } from 'yaml'
import { MAX_NESTING, nestingError } from './nesting.ts'

export { stringify } from 'yaml'

/** `parseDocument` for text from outside. */
export function parseShallowYaml(text: string, source: string, options: Parameters<typeof parseDocument>[1]): Document {
  // This first stage keeps a stack of its own, where the next would overflow the program's.
  const parser = new Parser()
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token))
    const isDeep = parser.stack.length > MAX_NESTING && parser.stack.filter(CST.isCollection).length > MAX_NESTING
    if (isDeep) throw nestingError(source)
  }
  return parseDocument(text, options)
}

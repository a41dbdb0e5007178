// A config key means what the doc comment on it in its zod schema says. Unlike `.describe()`, that costs a start nothing.
import { readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { parse } from '@babel/parser'
import { isRecord } from '../../lib/records.ts'
import type { JsonSchema } from '../../lib/schema.ts'

type Statement = ReturnType<typeof parse>['program']['body'][number]
type Expression = Extract<Statement, { type: 'ExpressionStatement' }>['expression']
type Property = Extract<Expression, { type: 'ObjectExpression' }>['properties'][number]
type Call = Extract<Expression, { type: 'CallExpression' }>
type Code = Statement | PropertyValue | Call['callee'] | Call['arguments'][number]
type PropertyValue = Extract<Property, { type: 'ObjectProperty' }>['value']

/** By key. The keys of a list's items, or of a mapping's values, count as its own. */
type Comments = Map<string, { text?: string; inner(): Comments }>

const parsed = new Map<string, Statement[]>()

function statementsOf(file: string): Statement[] {
  const statements =
    parsed.get(file) ??
    parse(readFileSync(file, 'utf8'), { sourceType: 'module', plugins: ['typescript'] }).program.body
  parsed.set(file, statements)
  return statements
}

/** Those in the value of a top-level constant, or of `default`, following the file's own imports. */
export function commentsOf(file: string, name: string): Comments {
  for (const statement of statementsOf(file)) {
    if (statement.type === 'ExportDefaultDeclaration' && name === 'default') return within(file, statement.declaration)
    if (statement.type === 'ImportDeclaration' && statement.source.value.startsWith('.')) {
      const found = statement.specifiers.find(({ local }) => local.name === name)
      if (found?.type === 'ImportSpecifier' && found.imported.type === 'Identifier') {
        return commentsOf(resolve(dirname(file), statement.source.value), found.imported.name)
      }
    }
    const declaration = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement
    if (declaration?.type !== 'VariableDeclaration') continue
    const value = declaration.declarations.find(({ id }) => id.type === 'Identifier' && id.name === name)?.init
    if (value) return within(file, value)
  }
  return new Map()
}

function within(file: string, code: Code): Comments {
  if (code.type === 'Identifier') return commentsOf(file, code.name)
  if (code.type === 'MemberExpression') return within(file, code.object)
  if (code.type === 'ObjectExpression') return new Map(code.properties.flatMap(each => [...ofProperty(file, each)]))
  if (code.type !== 'CallExpression') return new Map()
  // The callee comes last and so wins: in `schema.default({ key: 1 })`, the argument is no schema.
  return new Map([...code.arguments, code.callee].flatMap(part => [...within(file, part)]))
}

function ofProperty(file: string, property: Property): Comments {
  if (property.type === 'SpreadElement') return within(file, property.argument)
  if (property.type !== 'ObjectProperty' || property.key.type !== 'Identifier') return new Map()
  const comment = property.leadingComments?.findLast(({ type }) => type === 'CommentBlock')
  const text = comment?.value.replace(/\s*(^|\n)\s*\*? ?/g, ' ').trim()
  return new Map([[property.key.name, { text, inner: () => within(file, property.value) }]])
}

/** The schema, with each key's comment as its `description`. */
export function described(schema: JsonSchema, comments: Comments): JsonSchema {
  const result = { ...schema }
  for (const part of ['items', 'additionalProperties']) {
    if (isRecord(schema[part])) result[part] = described(schema[part], comments)
  }
  if (!isRecord(schema.properties)) return result
  const keys = Object.entries(schema.properties as Record<string, JsonSchema>).map(([key, value]) => {
    const comment = comments.get(key)
    return [key, comment ? { ...described(value, comment.inner()), description: comment.text } : value]
  })
  return { ...result, properties: Object.fromEntries(keys) }
}

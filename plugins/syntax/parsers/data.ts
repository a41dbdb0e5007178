import { parseXml, XmlError } from '@rgrove/parse-xml'
import { printParseErrorCode, visit } from 'jsonc-parser'
import { parse as parseToml, TomlError } from 'smol-toml'
import { parseAllDocuments } from 'yaml'
import type { Problem } from '../../../lib/problems.ts'
import { problemAt } from './shared.ts'

/** Their readers take comments and trailing commas. So does that of any other file that has a comment. */
const LOOSE_JSON =
  /\.jsonc$|\/\.(vscode|devcontainer|zed)\/|\b([tj]sconfig|devcontainer|eslintrc|babelrc|deno|biome|turbo|pyrightconfig|appsettings)\b[^/]*$/
const STRICT_JSON = /\/(package|package-lock|composer)\.json$/
/** Marks of Go's templates, Jinja and ERB. GitHub's `${{ }}`, and a `{{ }}` within quotes, are plain data. */
const TEMPLATE = /^[^"'\n]*(?<!\$)\{\{-? *[\w/(]|(?<!\$)\{\{-? *(\.|\$|include |template )|\{%[- ]|<%[-= ]/m

function unlessTemplate(text: string, problems: Problem[]): Problem[] {
  return problems.length > 0 && TEMPLATE.test(text) && /\}\}|%[}>]/.test(text) ? [] : problems
}

export function json(text: string, path: string): Problem[] {
  const problems = jsonErrors(text, path)
  const isLines = problems.length > 0 && !STRICT_JSON.test(path) && jsonl(text).length === 0
  return isLines ? [] : unlessTemplate(text, problems)
}

export function jsonl(text: string): Problem[] {
  return text
    .split('\n')
    .flatMap((line, index) => jsonErrors(line, '').map(problem => ({ ...problem, line: index + 1 })))
}

function jsonErrors(text: string, path: string): Problem[] {
  const isStrict = STRICT_JSON.test(path)
  let hasComment = false
  function firstError(allowTrailingComma: boolean): Problem[] {
    const found: Problem[] = []
    visit(
      text,
      {
        onComment() {
          hasComment = true
        },
        onError(code, _offset, _length, line, column) {
          const message = printParseErrorCode(code).replace(/\B[A-Z]/g, letter => ` ${letter.toLowerCase()}`)
          found[0] ??= { line: line + 1, column: column + 1, message }
        },
      },
      { allowTrailingComma, disallowComments: isStrict, allowEmptyContent: true },
    )
    return found
  }
  const problems = firstError(LOOSE_JSON.test(path))
  return problems.length > 0 && hasComment && !isStrict ? firstError(true) : problems
}

export function yaml(text: string): Problem[] {
  const errors = parseAllDocuments(text, { prettyErrors: false, merge: true, logLevel: 'silent' }).flatMap(
    ({ errors }) => errors,
  )
  const problems = errors.slice(0, 100).map(({ pos, message }) => problemAt(text, pos[0], message))
  return unlessTemplate(text, problems)
}

export function toml(text: string): Problem[] {
  try {
    parseToml(text, { integersAsBigInt: 'asNeeded' })
    return []
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    return unlessTemplate(text, [
      { line: error.line, column: error.column, message: error.message.split('\n')[0] ?? '' },
    ])
  }
}

export function xml(text: string): Problem[] {
  try {
    parseXml(text, { ignoreUndefinedEntities: true })
    return []
  } catch (error) {
    if (!(error instanceof XmlError)) throw error
    const message = error.message.replace(/ \(line \d+.*/s, '')
    return unlessTemplate(text, [{ line: error.line, column: error.column, message }])
  }
}

import TreeSitter, { type Language, type Node } from '@vscode/tree-sitter-wasm'
import type { Problem } from '../../../lib/problems.ts'
import type { Grammar } from '../languages.ts'
import { withoutDirectives } from './preprocessor.ts'
import { wasmOf } from './shared.ts'

const PREPROCESSED: Grammar[] = ['cpp', 'c-sharp']
/** Macros, dialects and new syntax make much sound code look wrong to these grammars, so only sure signs count. */
const DOUBTFUL: Grammar[] = ['cpp', 'c-sharp', 'css']
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' }

const runtime = { wasmBinary: wasmOf('tree-sitter'), locateFile: (name: string) => name }
const ready = TreeSitter.Parser.init(runtime)
const languages = new Map<Grammar, Language>()

export async function treeSitter(text: string, grammar: Grammar): Promise<Problem[]> {
  await ready
  const language = languages.get(grammar) ?? (await TreeSitter.Language.load(wasmOf(grammar)))
  languages.set(grammar, language)
  const parser = new TreeSitter.Parser().setLanguage(language)
  const tree = parser.parse(`${PREPROCESSED.includes(grammar) ? withoutDirectives(text) : text}\n`)
  try {
    if (!tree?.rootNode.hasError) return []
    const faults = faultsIn(tree.rootNode)
    const unpaired = unpairedBracket(tree.rootNode)
    const sure = DOUBTFUL.includes(grammar) ? faults.filter(endsStatement) : faults.filter(isKnownSyntax)
    return unpaired.length > 0 ? unpaired : sure.map(describe)
  } finally {
    tree?.delete()
    parser.delete()
  }
}

/** The innermost nodes that hold an error. */
function faultsIn(node: Node): Node[] {
  const inner = node.children.flatMap(child => (child?.hasError ? faultsIn(child) : []))
  return inner.length > 0 ? inner : [node]
}

/** Since Go 1.26, `new` also takes a value. */
function isKnownSyntax(fault: Node): boolean {
  for (let node = fault.parent; node; node = node.parent) {
    if (node.type === 'call_expression' && node.firstChild?.text === 'new') return false
  }
  return true
}

/** A `;` that is missing at the end of a line, after what no macro would stand for. */
function endsStatement({ isMissing, type, parent }: Node): boolean {
  if (!isMissing || type !== ';' || !parent || !/^(compound_statement|block)$/.test(parent.parent?.type ?? ''))
    return false
  const isPlain = /^return\b|^[\w *.>-]+ [-+]?= /.test(parent.text) && !/[A-Z_]{3}\w*$/.test(parent.text)
  return isPlain && (parent.nextSibling?.startPosition.row ?? 0) > parent.endPosition.row
}

function unpairedBracket(root: Node): Problem[] {
  const open: Problem[] = []
  for (const { line, column, message: token } of bracketTokens(root)) {
    for (const bracket of token) {
      if (bracket in CLOSERS) {
        open.push({ line, column, message: bracket })
        continue
      }
      const last = open.pop()
      if (!last) return [{ line, column, message: `Unmatched "${bracket}"` }]
      if (CLOSERS[last.message] !== bracket) {
        return [
          {
            line,
            column,
            message: `Unexpected "${bracket}": the "${last.message}" of line ${last.line} is still open`,
          },
        ]
      }
    }
  }
  return open.slice(-1).map(neverClosed)
}

function neverClosed(bracket: Problem): Problem {
  return { ...bracket, message: `A "${bracket.message}" here or below is never closed` }
}

/** The brackets of the code itself, without those of strings and comments. */
function* bracketTokens(root: Node): Generator<Problem> {
  const cursor = root.walk()
  try {
    for (;;) {
      if (!/string|comment|char|heredoc|regex/.test(cursor.nodeType) && cursor.gotoFirstChild()) continue
      const brackets = cursor.nodeIsNamed || cursor.nodeIsMissing ? '' : cursor.nodeText.replace(/[^()[\]{}]/g, '')
      if (brackets) yield at(cursor, brackets)
      while (!cursor.gotoNextSibling()) if (!cursor.gotoParent()) return
    }
  } finally {
    cursor.delete()
  }
}

function describe(node: Node): Problem {
  if (node.isMissing) return at(node, `Missing ${node.isNamed ? node.type : `"${node.type}"`}`)
  return at(node, node.isError ? 'Unexpected text, here or just after' : 'Something is missing, here or just after')
}

function at({ startPosition: { row, column } }: Pick<Node, 'startPosition'>, message: string): Problem {
  return { line: row + 1, column: column + 1, message }
}

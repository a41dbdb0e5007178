import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { type Node, type SourceFile, SyntaxKind } from 'typescript/ast'
import type { Checker } from 'typescript/sync'
import { type Declarations, ENTRIES_FILE, filesOf, releasedTypes, targetOf, withProgram } from './declarations.ts'

/** What is left out whole when it names something experimental. */
const REMOVABLE = [
  SyntaxKind.PropertySignature,
  SyntaxKind.MethodSignature,
  SyntaxKind.ImportSpecifier,
  SyntaxKind.ExportSpecifier,
]

/** Copies the declarations that the entry points reach into a release's folder, without what is `@experimental`. */
export function writeTypes(built: Declarations, release: string): void {
  const folder = join(release, 'types')
  rmSync(folder, { recursive: true, force: true })
  withProgram([built], (program, checker) => {
    for (const file of filesOf(program, built)) {
      const copy = join(folder, relative(built.folder, file))
      mkdirSync(dirname(copy), { recursive: true })
      writeFileSync(copy, stableText(checker, program.getSourceFile(file) as SourceFile))
    }
  })
  writeFileSync(join(folder, ENTRIES_FILE), `${JSON.stringify(built.entries, null, 2)}\n`)
  // This throws if what is left still needs something experimental.
  withProgram([releasedTypes(release)], () => {})
}

function stableText(checker: Checker, source: SourceFile): string {
  const cuts: Node[] = []
  function visit(node: Node, holder: Node | undefined): void {
    const isTagged = node.jsDoc?.some(({ pos, end }) => /(\*|\s)@experimental\b/.test(source.text.slice(pos, end)))
    if (isTagged) cuts.push(node)
    else if (holder && node.kind === SyntaxKind.Identifier && namesExperiment(checker, node)) cuts.push(holder)
    else node.forEachChild(child => visit(child, REMOVABLE.includes(node.kind) ? node : holder))
  }
  visit(source, undefined)

  let [kept, position] = ['', 0]
  for (const { pos, end } of cuts.sort((one, other) => one.pos - other.pos)) {
    kept += source.text.slice(position, pos)
    position = Math.max(position, source.text[end] === ',' ? end + 1 : end)
  }
  // A file with no export left would cease to be a module.
  return kept + source.text.slice(position) + (cuts.length > 0 ? 'export {}\n' : '')
}

function namesExperiment(checker: Checker, name: Node): boolean {
  const symbol = checker.getSymbolAtLocation(name)
  return !!symbol && checker.getJsDocTagsOfSymbol(targetOf(checker, symbol)).some(tag => tag.name === 'experimental')
}

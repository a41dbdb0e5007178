// Measures the `syntax` row on code that is known to be sound: `tsx scripts/syntax-alarms.ts FOLDER...`, after a build.
// It prints each false alarm, and then the table of docs/better-results.md.

import { childrenOf } from '../lib/entries.ts'
import { sha256 } from '../lib/hash.ts'
import { sourceText } from '../lib/source-text.ts'
import { type Language, languageOf } from '../plugins/syntax/languages.ts'
import { ParserThread } from '../plugins/syntax/thread.ts'

const SAMPLE = 1000
const MAX_CHARACTERS = 100_000
/** These hold files that are broken on purpose. */
const SKIPPED = /^(\.git|testdata|tokenizedata|fixtures?|invalid|__pycache__)$/

function* filesIn(folder: string): Generator<string> {
  for (const child of childrenOf(folder)) {
    if (child.isDirectory() && !SKIPPED.test(child.name)) yield* filesIn(`${folder}/${child.name}`)
    else if (child.isFile()) yield `${folder}/${child.name}`
  }
}

const byLanguage = new Map<Language, { path: string; order: string }[]>()
for (const path of process.argv.slice(2).flatMap(folder => [...filesIn(folder)])) {
  const language = languageOf(path, '')
  if (language && !byLanguage.has(language)) byLanguage.set(language, [])
  if (language) byLanguage.get(language)?.push({ path, order: sha256(path) })
}

const thread = new ParserThread()
const rows = [
  '| Language | Files | Alarms as a new file | Alarms on an edit | Caught `{{{{` |',
  '| --- | --: | --: | --: | --: |',
]
for (const [language, files] of byLanguage) {
  const counts = { files: 0, created: 0, edited: 0, caught: 0 }
  for (const { path } of files.sort((a, b) => a.order.localeCompare(b.order))) {
    const text = counts.files < SAMPLE && sourceText(path)
    if (!text || text.length > MAX_CHARACTERS || languageOf(path, text) !== language) continue
    const firstError = async (before: string, after: string) =>
      (await thread.check([{ path, language, before, after }], 10_000))[0]?.problems[0]
    // The edit puts back ten lines of the middle. Without them the file is often broken, which is the harder case.
    const lines = text.split('\n')
    const shortened = lines.toSpliced(lines.length >> 1, 10).join('\n')
    const [created, edited] = [await firstError('', text), await firstError(shortened, text)]
    if (created)
      console.log(`${path}:${created.line}: ${created.message}: ${lines[created.line - 1]?.trim().slice(0, 100)}`)
    counts.files++
    counts.created += Number(Boolean(created))
    counts.edited += Number(Boolean(edited))
    counts.caught += Number(Boolean(await firstError(text, `${text}\n{{{{\n`)))
  }
  rows.push(`| ${[language, ...Object.values(counts)].join(' | ')} |`)
}
thread.stop()
console.log(rows.join('\n'))

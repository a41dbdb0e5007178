import type { FileFormat } from './api.ts'
import { EMPTY_NOTEBOOK, type Notebook, parseNotebook, withCells } from './notebook-json.ts'
import { cellsIn, HOW_TO_ADD, startsWithCell, textOfCells } from './notebook-text.ts'

/** One that is damaged, or in an older format, is read and edited as the JSON that it is. */
export const notebook: FileFormat = {
  extension: '.ipynb',

  toText(bytes) {
    const parsed = parseNotebook(new TextDecoder().decode(bytes))
    return typeof parsed === 'string' ? undefined : textOfCells(parsed)
  },

  update(content, { change, notes }) {
    const json = content.trim() ? content : EMPTY_NOTEBOOK
    const before = parseNotebook(json)
    if (typeof before === 'string') return change(content)
    const text = textOfCells(before)
    const changed = changeEither(change, [text, json])
    if (changed.trimStart().startsWith('{')) return requireValid(changed)
    if (changed.trim() && !startsWithCell(changed))
      throw new Error(`It must begin with a cell's heading. ${HOW_TO_ADD}`)
    requireUnambiguous(before, text)
    const result = withCells(json, before, cellsIn(changed))
    if (result === json && changed !== text) throw new Error("Outputs cannot be edited. Change a cell's source.")
    if (before.cells.some(({ outputs }) => outputs?.length)) notes.push('No cell was run, so outputs are as they were.')
    return requireValid(result)
  },
}

/** The model may have taken its text from the JSON, as grep shows it. */
function changeEither(change: (text: string) => string, [text, json]: [string, string]): string {
  try {
    return change(text)
  } catch (error) {
    try {
      return change(json)
    } catch {
      throw error
    }
  }
}

function requireValid(json: string): string {
  const problem = parseNotebook(json)
  if (typeof problem !== 'string') return json
  throw new Error(`It would not be a valid notebook (${problem}). Edit the text that read shows. ${HOW_TO_ADD}`)
}

function requireUnambiguous({ cells }: Notebook, text: string): void {
  const sources = cellsIn(text).map(({ source }) => source)
  if (sources.length === cells.length && cells.every(({ source }, at) => source === sources[at])) return
  throw new Error("A cell has a line that looks like a cell's heading. Edit the JSON, as grep shows it.")
}

import { firstFew } from '../../lib/words.ts'
import type { FileFormat } from './api.ts'
import { EMPTY_NOTEBOOK, type Notebook, parseNotebook, withCells } from './notebook-json.ts'
import { placesOf } from './notebook-match.ts'
import { cellsIn, HOW_TO_ADD, startsWithCell, type TextCell, textOfCells } from './notebook-text.ts'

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
    const [old, wanted] = [cellsIn(text), cellsIn(changed)]
    requireUnambiguous(before, old)
    const places = placesOf(wanted, old)
    const result = withCells(
      json,
      before,
      wanted.map((cell, at) => ({ ...cell, was: places[at] })),
    )
    if (result === json && changed !== text)
      throw new Error("Outputs and numbers cannot be edited. Change a cell's source.")
    notes.push(...notesOnOutputs(old, new Set(places)))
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

function notesOnOutputs(old: TextCell[], kept: Set<number | undefined>): string[] {
  const lost = old.flatMap(({ output }, place) => (output && !kept.has(place) ? `${place + 1}` : []))
  if (lost.length > 0) return [`These cells are gone, with their outputs: ${firstFew(lost, 20)}. No cell was run.`]
  return old.some(({ output }) => output) ? ['No cell was run, so outputs are as they were.'] : []
}

function requireValid(json: string): string {
  const problem = parseNotebook(json)
  if (typeof problem !== 'string') return json
  throw new Error(`It would not be a valid notebook (${problem}). Edit the text that read shows. ${HOW_TO_ADD}`)
}

function requireUnambiguous({ cells }: Notebook, asText: TextCell[]): void {
  if (asText.length === cells.length && cells.every(({ source }, at) => source === asText[at]?.source)) return
  throw new Error("A cell has a line that looks like a cell's heading. Edit the JSON, as grep shows it.")
}

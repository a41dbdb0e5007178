import { endingOf, withFinalNewline, withLf } from './lines.ts'
import { counted, refusal } from './wording.ts'

/** Adds whole lines after a line, or at the top for 0. They end like their neighbour. */
export function insertLines(text: string, { after, added }: { after: number; added: string }): string {
  return withFinalNewline(text, lines => {
    if (after > lines.length) {
      throw refusal(`insert_line is ${after}, but there are ${counted(lines.length, 'line')}.`, 'Give 0 for the top.')
    }
    const whole = `${withLf(added).replace(/\n$/, '')}\n`
    const ending = endingOf(lines[after - 1] ?? lines[0]) || '\n'
    return lines.toSpliced(after, 0, whole.replaceAll('\n', ending)).join('')
  })
}

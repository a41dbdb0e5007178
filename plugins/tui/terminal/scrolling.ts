const BEGIN_FRAME = '\x1b[?2026h'
// biome-ignore-start lint/suspicious/noControlCharactersInRegex: they take a frame apart
const ROW = /\x1b\[(\d+);1H\x1b\[2K/
const END_OF_FRAME = /(?:\x1b\[\d+;\d+H)?\x1b\[\?25[hl]\x1b\[\?2026l$/
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: they take a frame apart

/**
 * pi-tui writes every row anew when the transcript moves. This has the terminal move the rows instead, so that a
 * finished line is written once: nothing flickers, even over a slow link. Any other output passes unchanged.
 */
export class ScrollingFrames {
  #rows: string[] = []

  rewrite(frame: string): string {
    const end = frame.startsWith(BEGIN_FRAME) && END_OF_FRAME.exec(frame)
    if (!end) return frame
    const [start, ...writes] = frame.slice(0, end.index).split(ROW)
    const before = start === BEGIN_FRAME ? this.#rows : []
    const after = [...before]
    for (let index = 0; index < writes.length; index += 2) after[Number(writes[index]) - 1] = writes[index + 1] ?? ''
    this.#rows = after

    const [up, down] = [bestScroll(before, after), bestScroll(after, before)]
    const isUp = up.saved >= down.saved
    const { distance, bottom } = isUp ? up : down
    if (distance === 0) return frame
    const gap = Array(distance)
    const moved = isUp ? [...before.slice(distance, bottom), ...gap] : [...gap, ...before.slice(0, bottom - distance)]
    const scrolled = [...moved, ...before.slice(bottom)]
    const rows = after.map((row, index) => (row === scrolled[index] ? '' : `\x1b[${index + 1};1H\x1b[2K${row}`))
    // Deleting lines, unlike scrolling them, adds nothing to the scrollback of any terminal.
    return `${BEGIN_FRAME}\x1b[1;${bottom}r\x1b[H\x1b[${distance}${isUp ? 'M' : 'L'}\x1b[r${rows.join('')}${end[0]}`
  }
}

/** How far to move up the rows above `bottom`, so that the fewest bytes are left to write. */
function bestScroll(before: string[], after: string[]): { distance: number; bottom: number; saved: number } {
  let best = { distance: 0, bottom: 0, saved: 0 }
  for (let distance = 1; distance < before.length; distance++) {
    let saved = 0
    for (const [index, row] of after.slice(0, -distance).entries()) {
      if (row === before[index]) saved -= row.length
      if (row !== before[index + distance]) continue
      saved += row.length
      if (saved > best.saved) best = { distance, bottom: index + distance + 1, saved }
    }
  }
  return best
}

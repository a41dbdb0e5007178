import type { InstructionFile } from './reader.ts'

export const STANDING =
  'The user and the project ask you to follow these. Later files win over earlier ones, and the request wins over all.'
export const NONE_LEFT = '<instructions>\nThe instruction files are gone, and no longer apply.\n</instructions>'

export interface Fitted extends InstructionFile {
  isCut: boolean
}

/** Shares out the room: a file gets all that it needs if it can, so that one huge file never crowds out the others. */
export function fit(files: InstructionFile[], maxBytes: number): Fitted[] {
  const sizeOf = ({ text }: InstructionFile): number => Buffer.byteLength(text)
  const fitted = new Map<InstructionFile, Fitted>()
  let room = maxBytes
  for (const file of files.toSorted((a, b) => sizeOf(a) - sizeOf(b))) {
    const share = Math.min(sizeOf(file), Math.floor(room / (files.length - fitted.size)))
    // A stream decoder holds back a character that the cut has split.
    const text = new TextDecoder().decode(Buffer.from(file.text).subarray(0, share), { stream: true })
    fitted.set(file, { ...file, text, isCut: share < sizeOf(file) })
    room -= share
  }
  return files.flatMap(file => fitted.get(file) ?? [])
}

export function rendered(preamble: string, files: Fitted[]): string {
  const blocks = files.map(({ name, text, isCut }) => {
    const note = isCut ? '\n[The rest of this file was cut for length.]' : ''
    return `<file path=${JSON.stringify(name)}>\n${text}${note}\n</file>`
  })
  return `<instructions>\n${preamble}\n${blocks.join('\n')}\n</instructions>`
}

export function cutNotices(files: Fitted[], maxBytes: number): string[] {
  const fix = `instructions may take ${maxBytes} bytes. Shorten it, or raise instructions.maxBytes.`
  return files
    .filter(({ isCut }) => isCut)
    .map(({ name, text }) => `${name} was cut after ${Buffer.byteLength(text)} bytes, since ${fix}`)
}

import { DscodeError } from '../../lib/errors.ts'

/** The pipeline cuts outputs above 32,000 characters. This leaves room for a closing note well below that. */
export const PAGE_CHARACTERS = 29_000

/** Every refusal tells the model what is wrong, and what to try next. */
export function refusal(message: string, hint: string): DscodeError {
  return new DscodeError('FILE_TOOL_REFUSED', { message, hint })
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`
}

/** As many of the first lines as fit on a page. */
export function fitPage(lines: string[]): string[] {
  let size = 0
  return lines.filter(line => {
    size += line.length + 1
    return size <= PAGE_CHARACTERS
  })
}

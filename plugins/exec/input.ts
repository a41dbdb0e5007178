import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { fstatSync, statSync } from 'node:fs'
import { devNull } from 'node:os'
import { isatty } from 'node:tty'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import type { ExecConfig } from './config.ts'

const MAX_BYTES = 10 * 1024 * 1024
const SILENCE_MS = 3000
const SKIPPED = 'Piped input was skipped: nothing arrived within 3 s.'
const EMPTY = 'Piped input was expected, but it was empty.'
const GARBLED = 'Piped input is not all UTF-8, so the model sees \ufffd in place of some bytes.'

export interface Input {
  text: string
  /** For the user. The text has its own note for the model. */
  notice?: string
  /** Whether the text holds piped input. */
  isPiped?: boolean
}

/** The prompt from the arguments, from stdin, or from both. `otherwise` stands in where there is none. */
export async function readInput(
  { prompt, waitForStdin, goal, session }: ExecConfig,
  { otherwise }: { otherwise?: string | undefined } = {},
): Promise<Input> {
  const hasPrompt = prompt.trim() !== ''
  const resumesGoal = goal !== undefined && session.sessionId !== undefined
  if (resumesGoal && !hasPrompt && !waitForStdin) return { text: '' }
  const room = MAX_BYTES - Buffer.byteLength(prompt)
  if (room < 0) throw tooLarge()
  const bytes =
    isNullDevice(0) || (isatty(0) && !waitForStdin)
      ? Buffer.alloc(0)
      : await readStdin(room, (hasPrompt || otherwise !== undefined) && !waitForStdin)
  const piped = bytes && decode(bytes)
  if (piped?.text.trim()) {
    return { ...piped, text: hasPrompt ? `${prompt}\n\n${attachment(piped.text)}` : piped.text, isPiped: true }
  }
  if (!hasPrompt) {
    if (otherwise) return { text: otherwise }
    const hint = `Give one as an argument, as in: dscode ${goal ? 'loop' : 'exec'} "fix the failing test", or pipe it in.`
    throw new DscodeError('USAGE', { message: `There is no ${goal ? 'goal' : 'prompt'}.`, hint })
  }
  if (piped === undefined) {
    return { text: `${prompt}\n\n[${SKIPPED}]`, notice: `${SKIPPED} Add "-" to wait for it, or </dev/null not to.` }
  }
  return waitForStdin ? { text: `${prompt}\n\n[${EMPTY}]`, notice: EMPTY } : { text: prompt }
}

/** What cron, CI and services give as stdin. Reading it would first load Node's file streams. */
function isNullDevice(descriptor: number): boolean {
  const stats = fstatSync(descriptor)
  return stats.isCharacterDevice() && stats.rdev === statSync(devNull).rdev
}

/** A diff or a log with a few stray bytes is still worth sending. UTF-16 or an image would be paid for as noise. */
function decode(bytes: Buffer): Input {
  const text = new TextDecoder().decode(bytes)
  if (isUtf8(bytes)) return { text }
  if (!bytes.includes(0)) return { text, notice: GARBLED }
  const hint = 'Convert it to UTF-8, or give a picture with --image.'
  throw new DscodeError('INPUT_NOT_TEXT', { message: 'Piped input is binary or UTF-16, not UTF-8 text.', hint })
}

/** The tag is one that the text does not hold, so the text reaches the model unchanged and cannot close it. */
function attachment(text: string): string {
  const tag = text.includes('</stdin') ? `stdin-${randomUUID().slice(0, 8)}` : 'stdin'
  return `<${tag}>\n${text}${text.endsWith('\n') ? '' : '\n'}</${tag}>`
}

/** Undefined if it `maySkip` and the pipe stayed silent. Once input has begun, it is read to its end. */
function readStdin(room: number, maySkip: boolean): Promise<Buffer | undefined> {
  const { stdin } = process
  const chunks: Buffer[] = []
  let size = 0
  let silence: NodeJS.Timeout | undefined
  return new Promise<Buffer | undefined>((resolve, reject) => {
    if (maySkip) silence = setTimeout(resolve, SILENCE_MS, undefined)
    stdin.on('data', (chunk: Buffer) => {
      clearTimeout(silence)
      chunks.push(chunk)
      size += chunk.length
      if (size > room) reject(tooLarge())
    })
    stdin.on('end', () => resolve(Buffer.concat(chunks)))
    stdin.on('error', error => {
      // In place of a terminal, nohup gives a stdin that is open only for writing.
      if (codeOf(error) === 'EBADF') resolve(Buffer.alloc(0))
      else reject(new Error(`Cannot read stdin (${messageOf(error)}). Add </dev/null to go without it.`))
    })
  }).finally(() => {
    clearTimeout(silence)
    stdin.destroy()
  })
}

function tooLarge(): DscodeError {
  const hint = 'Save it as a file in the workspace, and name that file in the prompt.'
  return new DscodeError('INPUT_TOO_LARGE', { message: 'The prompt is over 10 MB.', hint })
}

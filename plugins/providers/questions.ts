import { createInterface } from 'node:readline/promises'
import { Writable } from 'node:stream'
import { isatty } from 'node:tty'
import { DscodeError, usageError } from '../../lib/errors.ts'
import { decodeText } from '../../lib/text-file.ts'

const MAX_KEY_BYTES = 16 * 1024

/** Asks on the terminal. The empty answer stands for `usual`. */
export async function ask(question: string, { usual = '', hidden = false } = {}): Promise<string> {
  const prompt = `${question}${usual && ` [${usual}]`}: `
  const output = hidden ? new Writable({ write: (_text, _encoding, done) => done() }) : process.stderr
  // This turns the terminal's own echo off, so the question must not show before it.
  const lines = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 })
  if (hidden) process.stderr.write(prompt)
  const closed = new Promise<undefined>(resolve => lines.once('close', () => resolve(undefined)))
  const answer = await Promise.race([lines.question(prompt).catch(() => undefined), closed])
  lines.close()
  if (hidden || answer === undefined) process.stderr.write('\n')
  if (answer === undefined) throw new DscodeError('CANCELLED', { message: 'Nothing was saved.', exitCode: 130 })
  return answer.trim() || usual
}

export async function readKey(id: string): Promise<string> {
  if (isatty(0)) return ask(`API key for ${id} (not shown)`, { hidden: true })
  let bytes = Buffer.alloc(0)
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk])
    if (bytes.length > MAX_KEY_BYTES) break
  }
  const key = bytes.length > MAX_KEY_BYTES ? undefined : decodeText(bytes, 'The piped key').trim()
  if (key !== undefined && !/\n|^(export )?[A-Z_]+_KEY=/.test(key)) return key
  throw usageError('The piped text is more than a key.', 'Pipe in the key alone.')
}

import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DscodeError } from './errors.ts'

/** Lets the user's editor have the terminal, and returns the text as it was saved. */
export function editExternally(text: string): string {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi'
  const folder = mkdtempSync(join(tmpdir(), 'dscode-'))
  try {
    const file = join(folder, 'message.md')
    writeFileSync(file, text)
    // Through a shell, as git does, since the variable may hold flags.
    const { status, signal } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' })
    if (status === 0) return new TextDecoder().decode(readFileSync(file)).trimEnd()
    const message = `The editor "${editor}" ended with ${signal ?? `exit code ${status}`}, so the text is unchanged.`
    throw new DscodeError('EDITOR_FAILED', { message, hint: 'Set $EDITOR to choose another.' })
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'

const MAX_BYTES = 1024 * 1024

function files(home: string): { current: string; previous: string } {
  const current = join(home, 'logs', 'service.log')
  return { current, previous: `${current}.1` }
}

/** Returns the function that adds a line. The last two files are kept. */
export function openJournal(host: HostService): (text: string) => void {
  const { current, previous } = files(host.home)
  return text => {
    const line = `${new Date().toISOString()} ${oneLine(plainText(text), 2000)}\n`
    host.stdout.write(line)
    try {
      mkdirSync(dirname(current), { recursive: true, mode: 0o700 })
      appendFileSync(current, line, { mode: 0o600 })
      if (statSync(current).size > MAX_BYTES) renameSync(current, previous)
    } catch {
      // A log that cannot be written is no reason to stop the user's work.
    }
  }
}

export function lastLines(home: string, count: number): string[] {
  const { current, previous } = files(home)
  const text = [previous, current].map(file => readTextIfPresent(file) ?? '').join('')
  return text.split('\n').slice(0, -1).slice(-count)
}

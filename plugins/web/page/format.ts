import { asOnTerminal } from '../../../lib/terminal-output.ts'
import { userHome } from './state.ts'

const UNSEEN = /[^\P{Cc}\t\n]|\p{Cf}/gu
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

/** Spells out control and invisible characters, in text that the user must be able to judge. */
export function exact(text: string): string {
  return text.replace(UNSEEN, character => `\\u{${character.codePointAt(0)?.toString(16)}}`)
}

/** A command's output as a terminal would leave it: no colour codes, and only the last state of a progress bar. */
export function outputLines(output: string): string[] {
  const shown = asOnTerminal(output).trimEnd()
  return shown === '' ? [] : shown.split('\n').map(line => line.trimEnd())
}

export function folderName(path: string): string {
  return path.split('/').at(-1) || path
}

export function shortPath(path: string): string {
  return `${path}/`.startsWith(`${userHome.value}/`) && userHome.value ? `~${path.slice(userHome.value.length)}` : path
}

export function count(number: number): string {
  return compact.format(number)
}

export function plural(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000)
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`
}

export function age(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000)
  if (minutes < 1) return 'now'
  if (minutes < 60) return `${minutes}m`
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`
}

export function moment(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })
}

import { quote } from './shell/quote.ts'

/** The words of a typed line. Quotes keep one together, and nothing else is special. */
export function splitWords(line: string): string[] {
  return [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(match => match[1] ?? match[2] ?? match[0])
}

/** As in `1 file` and `2 files`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`
}

/** Rounded, with thousands separators. `toLocaleString` would load a table of locales for it. */
export function withCommas(number: number): string {
  return String(Math.round(number)).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** The text as one word of a shell's command line. */
export function shellWord(text: string): string {
  return /^[\w./@:+-]+$/.test(text) ? text : quote(text)
}

/** As in `a, b, c and 4 more`. */
export function firstFew(names: readonly string[], limit = 5): string {
  const more = names.length > limit ? ` and ${names.length - limit} more` : ''
  return names.slice(0, limit).join(', ') + more
}

import { isRecord } from '../../lib/records.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import { untrusted } from '../../lib/untrusted.ts'
import { counted } from '../../lib/words.ts'
import type { ToolResult } from '../tools/api.ts'
import { type Domains, isWanted } from './domains.ts'

const MAX_CHARACTERS = { title: 200, url: 1000, age: 40, excerpt: 500 }

type Page = Record<keyof typeof MAX_CHARACTERS, string>

/** `found` is what a backend returned, which a plugin's may have got wrong. */
export function present(found: unknown, domains: Domains, limit: number): ToolResult {
  if (!Array.isArray(found)) throw new Error('The search backend returned no list of results.')
  const pages = found.flatMap(pageOf)
  const wanted = pages.filter(({ url }) => isWanted(new URL(url), domains))
  const seen = new Set<string>()
  const shown = wanted.filter(({ url }) => !seen.has(url) && seen.add(url)).slice(0, limit)
  const leftOut = (count: number, why: string): string[] =>
    count > 0 ? [`Left out: ${counted(count, 'result')} ${why}.`] : []
  const text = shown.map(format).join('\n\n')
  const output = [
    text ? untrusted({ source: 'web search', text }) : 'The search found nothing.',
    ...leftOut(pages.length - wanted.length, 'from domains that you ruled out'),
    ...leftOut(found.length - pages.length, 'with no usable web address'),
  ].join('\n')
  return { output, details: { summary: counted(shown.length, 'result') } }
}

function pageOf(result: unknown): Page[] {
  if (!isRecord(result) || typeof result.url !== 'string' || !URL.canParse(result.url)) return []
  const { href, protocol } = new URL(result.url)
  if (!/^https?:$/.test(protocol) || href.length > MAX_CHARACTERS.url) return []
  const line = (field: keyof Page): string => {
    const value = result[field]
    return typeof value === 'string' ? oneLine(plainText(value), MAX_CHARACTERS[field]) : ''
  }
  return [{ url: href, title: line('title'), age: line('age'), excerpt: line('excerpt') }]
}

function format({ title, url, age, excerpt }: Page, index: number): string {
  return [`${index + 1}. ${title || '(no title)'}`, url, age && `Age: ${age}`, excerpt].filter(Boolean).join('\n')
}

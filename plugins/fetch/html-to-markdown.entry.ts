import { parentPort, workerData } from 'node:worker_threads'
import Turndown from 'turndown'

/** The little that is used of a DOM element. */
interface Element {
  nodeName: string
  textContent: string | null
  previousElementSibling: Element | null
  parentNode: Element | null
  children: { length: number }
  getAttribute(name: string): string | null
}

const { html, url } = workerData as { html: string; url: string }
const UNSEEN = /^(script|style|noscript|template|svg|iframe|canvas)$/i

function link(text: string, target: string | null): string {
  const address = target && !target.startsWith('#') && URL.canParse(target, url) ? new URL(target, url).href : ''
  return text && /^https?:/.test(address) ? `[${text}](${address})` : text
}

function tableRow(cells: string, row: Element): string {
  const section = row.parentNode
  const isFirst = !row.previousElementSibling && !/^T(HEAD|BODY)$/.test(section?.previousElementSibling?.nodeName ?? '')
  return `\n|${cells}\n${isFirst ? `|${' --- |'.repeat(row.children.length)}\n` : ''}`
}

function codeBlock(code: string): string {
  const fence = code.includes('```') ? '~~~~' : '```'
  return `\n\n${fence}\n${code.trimEnd()}\n${fence}\n\n`
}

const converter = new Turndown({ headingStyle: 'atx', bulletListMarker: '-' })
// A model reads `snake_case` better than `snake\_case`.
converter.escape = text => text

function addRule(filter: Turndown.Filter, replacement: (content: string, element: Element) => string): void {
  converter.addRule(String(filter), { filter, replacement })
}

addRule('title', content => `${content}\n\n`)
addRule('a', (content, element) => link(content.trim(), element.getAttribute('href')))
addRule('img', (_content, element) => link(element.getAttribute('alt') ?? '', element.getAttribute('src')))
addRule('pre', (_content, element) => codeBlock(element.textContent ?? ''))
addRule(['th', 'td'], content => ` ${content.trim().replace(/\n+/g, ' ').replaceAll('|', '\\|')} |`)
addRule('tr', tableRow)
addRule(['thead', 'tbody', 'tfoot'], content => content)
addRule(
  (element: Element) => UNSEEN.test(element.nodeName) || element.getAttribute('hidden') !== null,
  () => '',
)

parentPort?.postMessage(converter.turndown(html))

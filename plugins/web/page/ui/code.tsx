import { signal } from '@preact/signals'
import type { HLJSApi } from 'highlight.js'
import type { ComponentChild } from 'preact'
import { CopyButton } from './button.tsx'

const MOST_HIGHLIGHTED = 20_000
const ENTITY = /&(?:#(\d{1,7})|#x([\da-f]{1,6})|(\w+));/gi
const NAMED = new Map(
  Object.entries({
    amp: '&',
    lt: '<',
    gt: '>',
    quot: '"',
    apos: "'",
    nbsp: '\u00a0',
    mdash: '—',
    ndash: '–',
    hellip: '…',
    copy: '©',
    times: '×',
    rarr: '→',
    larr: '←',
  }),
)

const highlighter = signal<HLJSApi>()

export function decodeEntities(text: string): string {
  return text.replace(ENTITY, (whole, decimal?: string, hex?: string, name?: string) => {
    if (name) return NAMED.get(name) ?? whole
    const point = Number(decimal ?? `0x${hex}`)
    return point > 0 && point <= 0x10ffff ? String.fromCodePoint(point) : whole
  })
}

export function CodeBlock({ text, language = '' }: { text: string; language?: string }): ComponentChild {
  // Code is readable without colours, so a failure to load them is no error.
  if (!highlighter.value) {
    import('./highlighter.ts').then(loaded => (highlighter.value = loaded.highlighter)).catch(() => {})
  }
  const known = text.length <= MOST_HIGHLIGHTED && highlighter.value?.getLanguage(language)
  const markup = known ? highlighter.value?.highlight(text, { language, ignoreIllegals: true }).value : undefined
  return (
    <figure class="code">
      <figcaption>
        <span>{language || 'text'}</span>
        <CopyButton text={text} label="Copy the code" />
      </figcaption>
      <pre>{markup ? spans(markup) : text}</pre>
    </figure>
  )
}

/** highlight.js gives nested spans and escaped text. They become elements here, so no markup reaches the browser. */
function spans(markup: string): ComponentChild[] {
  const open: string[] = []
  return markup.split(/(<[^>]*>)/).map(piece => {
    if (piece === '</span>') open.pop()
    else if (piece.startsWith('<')) open.push(piece.split('"')[1] ?? '')
    else if (piece) return <span class={open.at(-1)}>{decodeEntities(piece)}</span>
    return null
  })
}

import { signal } from '@preact/signals'
import { decodeHTMLStrict } from 'entities/decode'
import type { HLJSApi } from 'highlight.js'
import type { ComponentChild } from 'preact'
import { CopyButton } from './button.tsx'
import { scrollsByKey } from './overflow.tsx'

const MOST_HIGHLIGHTED = 20_000

const highlighter = signal<HLJSApi>()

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
      <pre ref={scrollsByKey}>{markup ? spans(markup) : text}</pre>
    </figure>
  )
}

/** highlight.js gives nested spans and escaped text. They become elements here, so no markup reaches the browser. */
function spans(markup: string): ComponentChild[] {
  const open: string[] = []
  return markup.split(/(<[^>]*>)/).map(piece => {
    if (piece === '</span>') open.pop()
    else if (piece.startsWith('<')) open.push(piece.split('"')[1] ?? '')
    else if (piece) return <span class={open.at(-1)}>{decodeHTMLStrict(piece)}</span>
    return null
  })
}

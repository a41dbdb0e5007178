import { escapeUTF8 } from 'entities'

/** HTML that is safe as it is. */
export class Markup {
  readonly source: string
  constructor(source: string) {
    this.source = source
  }
}

type Content = Markup | string | number | readonly Content[]

/** A template whose values stay text, unless they are `Markup` themselves. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)))
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source
  return typeof content === 'object' ? content.map(sourceOf).join('') : escapeUTF8(String(content))
}

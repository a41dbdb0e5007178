import { accent, dim, green, magenta, red, type Style } from '../terminal/style.ts'

interface Highlighter {
  registerLanguage(name: string, language: unknown): void
  getLanguage(name: string): unknown
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string }
}

// Required, not imported: the package's types would bring the browser's globals into the whole project.
const hljs: Highlighter = require('highlight.js/lib/core')
hljs.registerLanguage('bash', require('highlight.js/lib/languages/bash'))
hljs.registerLanguage('c', require('highlight.js/lib/languages/c'))
hljs.registerLanguage('cpp', require('highlight.js/lib/languages/cpp'))
hljs.registerLanguage('csharp', require('highlight.js/lib/languages/csharp'))
hljs.registerLanguage('css', require('highlight.js/lib/languages/css'))
hljs.registerLanguage('diff', require('highlight.js/lib/languages/diff'))
hljs.registerLanguage('dockerfile', require('highlight.js/lib/languages/dockerfile'))
hljs.registerLanguage('go', require('highlight.js/lib/languages/go'))
hljs.registerLanguage('ini', require('highlight.js/lib/languages/ini'))
hljs.registerLanguage('java', require('highlight.js/lib/languages/java'))
hljs.registerLanguage('javascript', require('highlight.js/lib/languages/javascript'))
hljs.registerLanguage('json', require('highlight.js/lib/languages/json'))
hljs.registerLanguage('kotlin', require('highlight.js/lib/languages/kotlin'))
hljs.registerLanguage('makefile', require('highlight.js/lib/languages/makefile'))
hljs.registerLanguage('php', require('highlight.js/lib/languages/php'))
hljs.registerLanguage('python', require('highlight.js/lib/languages/python'))
hljs.registerLanguage('ruby', require('highlight.js/lib/languages/ruby'))
hljs.registerLanguage('rust', require('highlight.js/lib/languages/rust'))
hljs.registerLanguage('sql', require('highlight.js/lib/languages/sql'))
hljs.registerLanguage('swift', require('highlight.js/lib/languages/swift'))
hljs.registerLanguage('typescript', require('highlight.js/lib/languages/typescript'))
hljs.registerLanguage('xml', require('highlight.js/lib/languages/xml'))
hljs.registerLanguage('yaml', require('highlight.js/lib/languages/yaml'))

const STYLES: Record<string, Style> = {
  keyword: magenta,
  literal: magenta,
  number: magenta,
  name: magenta,
  string: green,
  regexp: green,
  addition: green,
  deletion: red,
  comment: dim,
  meta: dim,
  title: accent,
  type: accent,
  built_in: accent,
  attr: accent,
  section: accent,
}
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" }
/** A block is highlighted anew for each frame while it streams, so a huge one stays plain. */
const LONGEST = 20_000

export function highlight(code: string, info = ''): string[] {
  const [language = ''] = info.split(/\s/)
  if (code.length > LONGEST || !hljs.getLanguage(language)) return code.split('\n')
  const open: (Style | undefined)[] = []
  const html = hljs.highlight(code, { language, ignoreIllegals: true }).value
  const styled = html.replace(/<span class="(?:hljs-)?(\w*)[^>]*>|<\/span>|[^<\n]+/g, (piece, scope?: string) => {
    if (scope !== undefined) open.push(STYLES[scope])
    else if (piece === '</span>') open.pop()
    else {
      const text = piece.replace(/&[#\w]+;/g, entity => ENTITIES[entity] ?? entity)
      return open.findLast(Boolean)?.(text) ?? text
    }
    return ''
  })
  return styled.split('\n')
}

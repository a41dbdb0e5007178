import hljs from 'highlight.js/lib/core'
import bash from 'highlight.js/lib/languages/bash'
import c from 'highlight.js/lib/languages/c'
import cpp from 'highlight.js/lib/languages/cpp'
import csharp from 'highlight.js/lib/languages/csharp'
import css from 'highlight.js/lib/languages/css'
import diff from 'highlight.js/lib/languages/diff'
import dockerfile from 'highlight.js/lib/languages/dockerfile'
import go from 'highlight.js/lib/languages/go'
import ini from 'highlight.js/lib/languages/ini'
import java from 'highlight.js/lib/languages/java'
import javascript from 'highlight.js/lib/languages/javascript'
import json from 'highlight.js/lib/languages/json'
import kotlin from 'highlight.js/lib/languages/kotlin'
import makefile from 'highlight.js/lib/languages/makefile'
import php from 'highlight.js/lib/languages/php'
import python from 'highlight.js/lib/languages/python'
import ruby from 'highlight.js/lib/languages/ruby'
import rust from 'highlight.js/lib/languages/rust'
import sql from 'highlight.js/lib/languages/sql'
import swift from 'highlight.js/lib/languages/swift'
import typescript from 'highlight.js/lib/languages/typescript'
import xml from 'highlight.js/lib/languages/xml'
import yaml from 'highlight.js/lib/languages/yaml'
import { accent, dim, green, magenta, red, type Style } from '../terminal/style.ts'

const LANGUAGES = { bash, c, cpp, csharp, css, diff, dockerfile, go, ini, java, javascript, json, kotlin, makefile, php, python, ruby, rust, sql, swift, typescript, xml, yaml }
for (const [name, language] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, language)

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

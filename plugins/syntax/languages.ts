import { basename, extname } from 'node:path'

/** Those that tree-sitter parses. */
export const GRAMMARS = ['go', 'rust', 'java', 'cpp', 'c-sharp', 'ruby', 'php', 'css'] as const

/** Each language's extensions, and whole file names. */
const NAMES = {
  javascript: '.js .jsx .mjs .cjs',
  typescript: '.ts .tsx .mts .cts',
  python: '.py .pyi .pyw',
  shell: '.sh .bash',
  json: '.json .jsonc .webmanifest .ipynb',
  jsonl: '.jsonl .ndjson',
  yaml: '.yaml .yml',
  toml: '.toml pipfile',
  xml: '.xml .svg .xsd .xsl .xslt .csproj .xaml',
  go: '.go',
  rust: '.rs',
  java: '.java',
  cpp: '.c .h .cc .cpp .cxx .hh .hpp .hxx',
  'c-sharp': '.cs',
  ruby: '.rb .rake .gemspec gemfile rakefile',
  php: '.php',
  css: '.css',
}

export type Language = keyof typeof NAMES
export type Grammar = (typeof GRAMMARS)[number]

const BY_NAME = new Map(
  Object.entries(NAMES).flatMap(([language, names]) => names.split(' ').map(name => [name, language as Language])),
)
const BY_INTERPRETER: Record<string, Language> = { sh: 'shell', bash: 'shell', python: 'python', node: 'javascript' }

export function languageOf(path: string, text: string): Language | undefined {
  const named = BY_NAME.get((extname(path) || basename(path)).toLowerCase())
  // A `.sh` file may be for another shell.
  if (!text.startsWith('#!') || (named ? named !== 'shell' : extname(path))) return named
  return BY_INTERPRETER[/^#!.{0,80}?\b(sh|bash|python|node)[\d.]*(\s|$)/.exec(text)?.[1] ?? '']
}

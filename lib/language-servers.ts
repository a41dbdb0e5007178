// Which language servers there are, and where. The `lsp` row starts them, and `doctor` suggests it.
import { realpathSync } from 'node:fs'
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path'
import * as z from 'zod'
import { expandHome } from './paths.ts'
import { isFile, textOrNothing } from './peek.ts'

const values = z.record(z.string(), z.unknown())
const entry = z.strictObject({
  /** The program and its arguments. */
  command: z.array(z.string().min(1)).min(1).optional(),
  /** The file extensions that it serves, each with its language id. */
  extensions: z
    .record(z.string().regex(/^\.[^./]+$/, 'An extension starts with its dot, as in ".rb"'), z.string())
    .optional(),
  /** Sent to the server when it starts. */
  initializationOptions: values.optional(),
  /** The server's own configuration. */
  settings: values.optional(),
  /** `true` turns this server off. */
  disabled: z.boolean().optional(),
})
type Entry = z.infer<typeof entry>

export interface LanguageServer extends Entry {
  id: string
  command: string[]
  extensions: Record<string, string>
  /** The names of the other files that it reads. */
  projectFiles?: RegExp
}

const SCRIPTS = {
  extensions: {
    ...Object.fromEntries(['.ts', '.mts', '.cts'].map(extension => [extension, 'typescript'])),
    ...Object.fromEntries(['.js', '.mjs', '.cjs'].map(extension => [extension, 'javascript'])),
    '.tsx': 'typescriptreact',
    '.jsx': 'javascriptreact',
  },
  projectFiles: /\.json$/,
}

const KNOWN: Record<string, Omit<LanguageServer, 'id'>> = {
  typescript: { ...SCRIPTS, command: ['tsc', '--lsp', '--stdio'] },
  'typescript-language-server': {
    ...SCRIPTS,
    command: ['typescript-language-server', '--stdio'],
    // While a project loads, a second process would answer from the one file alone.
    initializationOptions: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: 'never' } },
  },
  pyright: {
    command: ['pyright-langserver', '--stdio'],
    extensions: { '.py': 'python', '.pyi': 'python' },
    projectFiles: /^(pyrightconfig\.json|pyproject\.toml)$/,
  },
  gopls: {
    command: ['gopls'],
    extensions: { '.go': 'go' },
    projectFiles: /^go\.(mod|sum|work)$/,
    // With a delay, it first reports on a part of the work.
    initializationOptions: { diagnosticsDelay: '0s' },
  },
  clangd: {
    // Its index would be written into the project.
    command: ['clangd', '--background-index=false'],
    extensions: { '.c': 'c', ...Object.fromEntries(['.h', '.cc', '.cpp', '.cxx', '.hpp'].map(name => [name, 'cpp'])) },
    projectFiles: /^(compile_commands\.json|compile_flags\.txt|\.clangd)$/,
  },
}

export const serverEntries = z.record(z.string(), entry).superRefine((entries, context) => {
  for (const [id, { command, extensions, disabled }] of Object.entries(entries)) {
    if (Object.hasOwn(KNOWN, id) || disabled || (command && extensions)) continue
    const message = `It needs a command and extensions, since it is none of ${Object.keys(KNOWN).join(', ')}`
    context.addIssue({ code: 'custom', path: [id], message })
  }
})

export type ServerEntries = z.infer<typeof serverEntries>

/** The installed ones, each with its program's whole path. Those that the config names come first. */
export function findServers(folder: string, entries: ServerEntries): LanguageServer[] {
  return Object.keys({ ...entries, ...KNOWN }).flatMap(id => {
    const server = { id, command: [], extensions: {}, ...KNOWN[id], ...entries[id] }
    const [name = '', ...args] = server.command
    const program = server.disabled ? undefined : findProgram(name, folder)
    if (!program || (name === 'tsc' && !servesLsp(program))) return []
    return { ...server, command: [program, ...args] }
  })
}

function findProgram(name: string, folder: string): string | undefined {
  if (name.includes('/')) return [resolve(folder, expandHome(name))].find(isFile)
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
  return [join(folder, 'node_modules/.bin'), join(folder, '.venv/bin'), ...onPath]
    .map(bin => join(bin, name))
    .find(isFile)
}

/** TypeScript does from version 7. npm links to the package's own `tsc`, and pnpm writes a script beside the package. */
function servesLsp(tsc: string): boolean {
  const manifests = [
    join(dirname(realpathSync(tsc)), '../package.json'),
    join(dirname(tsc), '../typescript/package.json'),
  ]
  return manifests.some(file => Number(/"version":\s*"(\d+)/.exec(textOrNothing(file))?.[1]) >= 7)
}

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { calls, project } from '../support/project.ts'

export const edit = (path, old_string, new_string) => calls('edit', { path, old_string, new_string })

/** A project whose user has turned the row on. */
export function withLsp(files, config = {}) {
  const p = project(files)
  p.write(join(p.home, 'config.yml'), JSON.stringify([{ id: 'lsp', disabled: false, config }]))
  return p
}

/** The `path:line` of each error in a result. */
export const errorsIn = (output: string) => [...output.matchAll(/^([\w./]+:\d+):\d+: /gm)].map(match => match[1])

export const toolNames = request => request.tools.map(tool => tool.function.name)

/** With the server of server.mjs, and no other for the file `a.fake`. */
export function withFake({ args = [], files = {}, ...config } = {}) {
  const servers = { fake: { command: [process.execPath, 'server.mjs', ...args], extensions: { '.fake': 'fake' } } }
  const all = {
    'server.mjs': readFileSync(join(import.meta.dirname, 'server.mjs')),
    'a.fake': 'bad old\nfine\n',
    ...files,
  }
  const known = { typescript: { disabled: true }, 'typescript-language-server': { disabled: true } }
  return withLsp(all, { servers: { ...servers, ...known }, ...config })
}

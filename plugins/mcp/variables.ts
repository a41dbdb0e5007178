import { homedir } from 'node:os'
import { basename } from 'node:path'
import type { Dependencies } from './dependencies.ts'
import type { Server } from './servers.ts'

/** Fills in the `${…}` of one server's entry, and notes which variables it took. */
export class Variables {
  readonly used = new Map<string, string>()
  readonly warnings = new Set<string>()
  readonly #deps: Dependencies
  readonly #server: Server

  constructor(deps: Dependencies, server: Server) {
    this.#deps = deps
    this.#server = server
  }

  expand(text: string): string {
    return text.replace(/\$\{(?:(env|input):)?([\w./-]+?)(?::-([^{}]*))?\}/g, (whole, kind, name, fallback) => {
      if (kind === 'input') return this.#input(name)
      const value = (kind ? undefined : this.#builtIn(name)) ?? this.read(name)
      if (fallback !== undefined) return value || fallback
      if (value === undefined) this.warnings.add(`The variable ${name} is not set, so ${whole} stays as it is.`)
      return value ?? whole
    })
  }

  read(name: string): string | undefined {
    const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined
    if (value !== undefined) this.vet(name, value)
    return value
  }

  vet(name: string, value: string): void {
    if (this.#server.scope !== 'user' && this.#deps.secrets.isKnown({ name, value })) {
      throw new Error(`It asks for ${name}, a provider key. Only "credentialEnv" in your own mcp.json can hand one on.`)
    }
    this.used.set(name, value)
  }

  /** An editor would ask for the value. Here it comes from the variable of the same name. */
  #input(id: string): string {
    const name = id.replace(/\W/g, '_').toUpperCase()
    const value = this.read(name)
    if (value === undefined) throw new Error(`It needs the input "${id}". Set the variable ${name}.`)
    return value
  }

  #builtIn(name: string): string | undefined {
    const { workspace, folder } = this.#server
    if (['workspace', 'workspaceFolder', 'workspaceRoot', 'CLAUDE_PROJECT_DIR'].includes(name)) return workspace
    if (name === 'workspaceFolderBasename') return basename(workspace)
    if (name === 'pathSeparator' || name === '/') return '/'
    if (name === 'userHome') return homedir()
    return name === 'configDir' ? folder : undefined
  }
}

import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { DscodeError, messageOf, usageError } from '../../lib/errors.ts'
import { reservedIds } from '../../rows/built-in.ts'
import { userOverlay } from '../../rows/overlays.ts'
import { type Added, changeRegistry, findAdded, readRegistry } from '../../rows/registry.ts'
import type { UserConfig } from '../config/api.ts'
import type { AcceptHooks, PackageInfo, Packages } from './api.ts'
import type { Contents } from './contents.ts'
import { commandsOf } from './hooks.ts'
import { contentsOf, fingerprint, inspect } from './inspect.ts'
import { install } from './install.ts'
import { disabledByUser } from './overlays.ts'
import { installsFolder } from './places.ts'
import { kindOf } from './read.ts'
import { parseSource, type Source } from './source.ts'

type Options<Method extends 'add' | 'update' | 'setEnabled' | 'remove'> = Parameters<Packages[Method]>[0]
type Obtained = Pick<Added, 'kind' | 'path' | 'install' | 'commit'>

/** Changes the set of added plugins. A fetched copy gets a new folder, so a failure leaves the old one whole. */
export class Manager {
  readonly #host: HostService
  readonly #home: string
  readonly #config: UserConfig | undefined
  readonly #off: string[] | undefined

  constructor(host: HostService, config: UserConfig | undefined, off?: string[]) {
    this.#host = host
    this.#home = host.home
    this.#config = config
    this.#off = off
  }

  async list(): Promise<PackageInfo[]> {
    return Promise.all((await readRegistry(this.#home)).map(added => this.#info(added)))
  }

  add({ source, dev, id: wantedId, acceptHooks }: Options<'add'>): Promise<PackageInfo> {
    const parsed = parseSource(source)
    if (dev && parsed.from !== 'local') throw usageError('--dev is for a local file or folder.')
    return this.#obtain(parsed, async obtained => {
      const unnamed = { id: 'new', source, enabled: true, ...obtained }
      const contents = await contentsOf(this.#home, unnamed)
      const id = wantedId ?? idFrom(contents.name)
      await this.#checkId(id, obtained.kind)
      const hash = dev ? undefined : fingerprint(this.#home, unnamed, contents)
      const added = { ...unnamed, id, hash, ...(await answerOn(contents, acceptHooks)) }
      await changeRegistry(this.#home, plugins => {
        const twin = plugins.find(plugin => plugin.id === id || plugin.path === added.path)
        if (!twin) return [...plugins, added]
        const message = `The plugin "${twin.id}" is already added, from ${twin.source}.`
        const hint = `Update or remove it${twin.path === added.path ? '' : ', or give this one another id with --id'}.`
        throw new DscodeError('PLUGIN_DUPLICATE', { message, hint })
      })
      return this.#info(added)
    })
  }

  async update({ id }: Options<'update'>): Promise<PackageInfo> {
    const { install: from } = findAdded(await readRegistry(this.#home), id)
    if (!from) {
      const message = `"${id}" is a local plugin, so there is nothing to fetch.`
      throw new DscodeError('PLUGIN_LOCAL', {
        message,
        hint: `To accept its changes, run "dscode plugin enable ${id}".`,
      })
    }
    const info = await this.#obtain(from, obtained => this.#confirm(id, obtained))
    this.#discard(from.folder)
    return info
  }

  setEnabled({ id, enabled, acceptHooks }: Options<'setEnabled'>): Promise<PackageInfo> {
    return enabled ? this.#confirm(id, { enabled }, acceptHooks) : this.#change(id, { enabled })
  }

  async remove({ id }: Options<'remove'>): Promise<void> {
    const { install: from } = findAdded(await readRegistry(this.#home), id)
    // First, since an overlay that names a row which is gone would stop every start.
    await this.#removeSettings(id)
    await changeRegistry(this.#home, plugins => plugins.filter(plugin => plugin.id !== id))
    if (from) this.#discard(from.folder)
  }

  async #removeSettings(id: string): Promise<void> {
    try {
      const entries = (await userOverlay(this.#home)).filter(({ fields }) => fields.id === id)
      if (entries.length === 0 || entries.some(({ inserts }) => inserts) || (await reservedIds()).has(id)) return
      if (!this.#config) throw new Error('The config row is disabled.')
      await this.#config.removeRow({ id })
    } catch (error) {
      this.#host.warn(`${messageOf(error)} If config.yml has an entry for "${id}", delete it there.`)
    }
  }

  /** Applies a change, and pins the files as they then are. */
  async #confirm(id: string, change: Partial<Added>, acceptHooks?: AcceptHooks): Promise<PackageInfo> {
    const added = { ...findAdded(await readRegistry(this.#home), id), ...change }
    const contents = await contentsOf(this.#home, added)
    const hash = added.hash && fingerprint(this.#home, added, contents)
    return this.#change(id, { ...change, hash, ...(await answerOn(contents, acceptHooks)) })
  }

  async #change(id: string, change: Partial<Added>): Promise<PackageInfo> {
    await changeRegistry(this.#home, plugins => {
      Object.assign(findAdded(plugins, id), change)
      return plugins
    })
    return this.#info(findAdded(await readRegistry(this.#home), id))
  }

  /** Hands `use` the package's place. What was fetched is deleted again if anything fails. */
  async #obtain<T>({ from, spec }: Source, use: (obtained: Obtained) => Promise<T>): Promise<T> {
    if (from === 'local') return use({ kind: kindOf(spec), path: realpathSync(spec) })
    mkdirSync(installsFolder(this.#home), { recursive: true, mode: 0o700 })
    const place = mkdtempSync(join(installsFolder(this.#home), `${from}-`))
    const folder = basename(place)
    try {
      const { root, commit } = await install({ from, spec }, place)
      return await use({
        kind: kindOf(root),
        path: relative(this.#home, root),
        install: { from, spec, folder },
        commit,
      })
    } catch (error) {
      this.#discard(folder)
      throw error
    }
  }

  #discard(folder: string): void {
    rmSync(join(installsFolder(this.#home), folder), { recursive: true, force: true })
  }

  async #checkId(id: string, kind: Added['kind']): Promise<void> {
    const hint = 'Choose another with --id.'
    if (!/^\w[\w-]*$/.test(id)) {
      throw new DscodeError('PLUGIN_ID', {
        message: `An id is made of a-z, digits, "-" and "_", unlike "${id}".`,
        hint,
      })
    }
    if (kind !== 'dscode') return
    const own = await userOverlay(this.#home).catch(() => [])
    if ((await reservedIds()).has(id) || own.some(({ inserts, fields }) => inserts && fields.id === id)) {
      throw new DscodeError('PLUGIN_ID', { message: `There is already a row with the id "${id}".`, hint })
    }
  }

  async #info(added: Added): Promise<PackageInfo> {
    const { info } = await inspect(this.#home, added)
    const isOff = added.enabled && (this.#off ?? (await disabledByUser(this.#home))).includes(added.id)
    const problem = `An overlay, such as config.yml, has "disabled: true" for it. Delete that line to turn it on.`
    return isOff ? { ...info, state: 'disabled', problem } : info
  }
}

/** With nobody to ask, the last answer stands. */
async function answerOn(contents: Contents, accept: AcceptHooks | undefined): Promise<Pick<Added, 'acceptedHooks'>> {
  if (!accept) return {}
  const commands = commandsOf(contents)
  return { acceptedHooks: commands.length > 0 && (await accept(commands)) ? contents.hooks : undefined }
}

/** `@acme/db.kit` becomes `acme-db-kit`. A name with nothing to keep is returned as it is, to be refused. */
function idFrom(name: string): string {
  const plain = name.normalize('NFD').replace(/\p{M}/gu, '')
  return plain.replace(/[^\w-]+/g, '-').replace(/^-+|-+$/g, '') || name
}

import { join } from 'node:path'
import { definePlugin } from '../../host/plugin.ts'
import { type HashedFile, hashedFile } from '../../lib/hashed-files.ts'
import { noConfig } from '../../lib/schema.ts'
import { decodeText } from '../../lib/text-file.ts'
import type { Trust } from './api.ts'
import { Pins } from './pins.ts'
import { CONFIG_FILES, isUsersOwn, OVERLAY, SuppliedFiles } from './supplied.ts'

export default definePlugin({
  needs: ['store'],
  provides: ['trust'],
  config: noConfig,
  setup({ store, host }) {
    const pins = new Pins(store)
    let isForWorkOnly = false
    const mayLoadCode = (workspace = host.workspace): boolean => !isForWorkOnly && pins.isRecorded(workspace)

    async function survey(workspace: string): Promise<HashedFile[]> {
      return (await import('./survey.ts')).survey({ workspace, home: host.home, watched: pins.watched(workspace) })
    }

    /** Whether all that `config` stands on is as pinned. If not, the user hears of it, once. */
    function admits(config: string, files: SuppliedFiles): boolean {
      const [first, ...others] = pins.unpinned(files.root, files.all)
      if (!first) return true
      const what = others.length > 0 ? `${first.path} and ${others.length} more are` : `${first.path} is`
      const subject = first.path === config && others.length === 0 ? 'it is' : what
      const text = `${config} stays off, since ${subject} new or changed. Run "dscode trust add" to review the change.`
      if (!host.warnings.includes(text)) host.warn(text)
      return false
    }

    // Not sooner, since this row may start before the workspace is known.
    host.hooks.ready.tap('trust', () => {
      for (const path of pins.newlyGone(host.workspace, [OVERLAY, ...CONFIG_FILES.keys()])) {
        host.warn(`${path} was pinned and has been deleted, so its plugins, hooks or servers no longer run.`)
      }
    })

    const trust: Trust = {
      isTrusted: workspace => (isForWorkOnly && workspace === host.workspace) || pins.isRecorded(workspace),
      remove: workspace => pins.forget(workspace),
      list: () => pins.workspaces(),

      trustForWorkOnly() {
        isForWorkOnly = true
      },

      async record(workspace) {
        if (pins.isRecorded(workspace)) return
        const files = isForWorkOnly ? [] : await survey(workspace)
        store.transaction(() => pins.isRecorded(workspace) || pins.accept(workspace, files))
      },

      async changes(workspace) {
        const changed = isForWorkOnly ? [] : pins.unpinned(workspace, await survey(workspace))
        if (changed.length === 0) return []
        const { describeChange } = await import('./change.ts')
        return changed.map(file => describeChange(file, pins.textOf(workspace, file.path)))
      },

      renew({ workspace, changes }) {
        const files = new SuppliedFiles(workspace)
        const asShown = changes.flatMap(({ path, hash }) => {
          const file = files.addFile(path)
          return file?.hash === hash ? [file] : []
        })
        pins.accept(workspace, asShown)
      },

      projectCode({ path, workspace = host.workspace }) {
        if (!mayLoadCode(workspace) || isUsersOwn(path, { workspace, home: host.home })) return undefined
        const files = new SuppliedFiles(workspace)
        const file = files.addConfig(path)
        if (!file) return undefined
        if (file.path !== OVERLAY && !CONFIG_FILES.has(file.path)) pins.watch(workspace, file.path)
        return admits(file.path, files) ? decodeText(file.bytes, join(workspace, file.path)) : undefined
      },

      async arePinned({ modules }) {
        if (!mayLoadCode()) return false
        const files = new SuppliedFiles(host.workspace)
        if (modules.length > 0) (await import('./modules.ts')).addModules(files, modules)
        return admits(OVERLAY, files)
      },

      pin: ({ workspace, path, before, after }) =>
        store.transaction(() => {
          const wasPinned = before === undefined || before.replace(/^\ufeff/, '') === pins.textOf(workspace, path)
          if (!wasPinned || !pins.isRecorded(workspace)) return false
          pins.accept(workspace, [hashedFile(path, Buffer.from(after))])
          return true
        }),
    }
    return { trust }
  },
})

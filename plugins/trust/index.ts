import { existsSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { definePlugin } from '../../host/plugin.ts'
import { type HashedFile, hashedFile } from '../../lib/hashed-files.ts'
import { noConfig } from '../../lib/schema.ts'
import { decodeText } from '../../lib/text-file.ts'
import { warnOnce } from '../../lib/warn-once.ts'
import type { PinChange, Trust } from './api.ts'
import { Pins } from './pins.ts'
import { lazyReview } from './review/service.ts'
import { CONFIG_FILES, isUsersOwn, OVERLAY, SuppliedFiles } from './supplied.ts'

/** Marks the hash of a change that is only to be accepted, with nothing to pin. Clients hand it back as it is. */
const TEXT = 'text:'

export default definePlugin({
  needs: ['store'],
  provides: ['trust', 'textReview'],
  config: noConfig,
  setup({ store, host }) {
    const pins = new Pins(store)
    const review = lazyReview({ store, host })
    let isForWorkOnly = false
    const mayLoadCode = (workspace = host.workspace): boolean => !isForWorkOnly && pins.isTrusted(workspace)

    async function survey(workspace: string): Promise<HashedFile[]> {
      return (await import('./survey.ts')).survey({ workspace, home: host.home, watched: pins.watched(workspace) })
    }

    async function changedCode(workspace: string): Promise<PinChange[]> {
      const changed = pins.unpinned(workspace, await survey(workspace))
      if (changed.length === 0) return []
      const [{ describeChange }, texts] = [await import('./change.ts'), await review.current(workspace)]
      return changed.map(file => ({
        ...describeChange(file, pins.textFor(workspace, file.path)),
        ...(texts?.isUnreviewed(resolve(workspace, file.path)) && { isUnreviewed: true }),
      }))
    }

    async function unreviewedTexts(workspace: string): Promise<PinChange[]> {
      const texts = await review.current(workspace)
      const changes = texts?.pending(workspace).map(async text => ({
        path: relative(workspace, text.file),
        diff: await texts.diff(text, workspace),
        hash: TEXT + text.hash,
        isUnreviewed: true,
      }))
      return Promise.all(changes ?? [])
    }

    /** Whether all that `config` stands on is as pinned. If not, the user hears of it, once. */
    function admits(config: string, files: SuppliedFiles): boolean {
      const [first, ...others] = pins.unpinned(files.root, files.all)
      if (!first) return true
      const what = others.length > 0 ? `${first.path} and ${others.length} more are` : `${first.path} is`
      const subject = first.path === config && others.length === 0 ? 'it is' : what
      const text = `${config} stays off, since ${subject} new or changed. Run "dscode trust add" to review the change.`
      warnOnce(host, text)
      return false
    }

    // Not sooner, since this row may start before the workspace is known.
    host.hooks.ready.tap('trust', () => {
      for (const path of pins.newlyGone(host.workspace, [OVERLAY, ...CONFIG_FILES.keys()])) {
        host.warn(`${path} was pinned and has been deleted, so its plugins, hooks or servers no longer run.`)
      }
    })

    const trust: Trust = {
      isTrusted: workspace => (isForWorkOnly && workspace === host.workspace) || pins.isTrusted(workspace),
      remove: workspace => pins.forget(workspace),
      list: () => pins.workspaces(),

      isForWorkOnly: () => isForWorkOnly,

      trustForWorkOnly() {
        isForWorkOnly = true
      },

      async record(workspace) {
        if (pins.isRecorded(workspace)) return
        const supplied = isForWorkOnly ? [] : await survey(workspace)
        const texts = await review.current(workspace)
        const files = supplied.filter(({ path }) => !texts?.isUnreviewed(resolve(workspace, path)))
        store.transaction(() => pins.isRecorded(workspace) || pins.accept(workspace, files))
      },

      async changes(workspace) {
        if (isForWorkOnly) return []
        const code = await changedCode(workspace)
        const texts = (await unreviewedTexts(workspace)).filter(text => !code.some(({ path }) => path === text.path))
        return [...code, ...texts]
      },

      renew({ workspace, changes }) {
        const files = new SuppliedFiles(workspace)
        const texts = changes.filter(({ hash }) => hash.startsWith(TEXT))
        const asShown = changes
          .filter(change => !texts.includes(change))
          .flatMap(({ path, hash }) => {
            const file = files.addFile(path)
            return file?.hash === hash ? [file] : []
          })
        pins.accept(workspace, asShown)
        const shown = texts.map(({ path, hash }) => ({ file: resolve(workspace, path), hash: hash.slice(TEXT.length) }))
        review.loaded()?.accept(shown)
        review.loaded()?.acceptAsItIs(asShown.map(({ path }) => resolve(workspace, path)))
      },

      projectCode({ path, workspace = host.workspace }) {
        if (!mayLoadCode(workspace) || isUsersOwn(path, { workspace, home: host.home })) return undefined
        const files = new SuppliedFiles(workspace)
        const file = files.addConfig(path)
        if (!file) return undefined
        if (file.path !== OVERLAY && !CONFIG_FILES.has(file.path)) pins.watch(workspace, file.path)
        return admits(file.path, files) ? decodeText(file.bytes, join(workspace, file.path)) : undefined
      },

      pinOf({ path }) {
        const text = mayLoadCode() ? pins.textFor(host.workspace, path) : undefined
        if (text === undefined) return undefined
        const scripts = new SuppliedFiles(host.workspace)
        scripts.addScriptsOf(path)
        return { text, areScriptsPinned: pins.unpinned(host.workspace, scripts.all).length === 0 }
      },

      isEarlyPin({ path }) {
        return pins.isEarly(host.workspace, path)
      },

      earlyPins: async workspace => (await import('./early-pins.ts')).earlyPins(pins, workspace),

      suppliedFiles: async workspace =>
        existsSync(join(workspace, OVERLAY))
          ? (await survey(workspace)).map(({ path }) => resolve(workspace, path))
          : [],

      async arePinned({ modules }) {
        if (!mayLoadCode()) return false
        const files = new SuppliedFiles(host.workspace)
        if (modules.length > 0) (await import('./modules.ts')).addModules(files, modules)
        return admits(OVERLAY, files)
      },

      pin: ({ workspace, path, before, after }) =>
        store.transaction(() => {
          const wasPinned = before === undefined || before.replace(/^\ufeff/, '') === pins.textFor(workspace, path)
          if (!wasPinned || !pins.isTrusted(workspace)) return false
          pins.accept(workspace, [hashedFile(path, Buffer.from(after))])
          return true
        }),
    }
    return { trust, textReview: review.service }
  },
})

// A worker's agent wrote the patch, so what it does to instructions and hooks is reviewed as a command's writes are.
import { join, relative, resolve } from 'node:path'
import { confirm } from '../../../lib/confirm.ts'
import { childrenOf, tryRealPath } from '../../../lib/entries.ts'
import { expandHome } from '../../../lib/paths.ts'
import { visibleText } from '../../../lib/terminal-text.ts'
import type { TextReview, Trust } from '../../trust/api.ts'
import type { Checkout } from './checkout.ts'

interface Reviewing {
  checkout: Checkout
  workspace: string
  trust: Trust
  textReview: TextReview
  /** Lets a text stay that another program would run. */
  yes: boolean | undefined
}

/** Paths are from the top of the checkout. */
export interface Reviewed {
  files: string[]
  unreviewed: string[]
  setAside: { path: string; keptAt: string }[]
}

/** `write` gives the paths that it changed. If this process dies meanwhile, the next one makes the check. */
export async function underReview(reviewing: Reviewing, write: () => Promise<string[]>): Promise<Reviewed> {
  const { checkout, workspace, trust, textReview, yes } = reviewing
  const root = checkout.top
  const reviewer = await textReview.reviewer()
  const hooks = await gitHooksOf(checkout)
  const folder = { root, alsoWatched: [...hooks, ...((await trust.suppliedFiles?.(workspace)) ?? [])], hidden: [] }
  reviewer.watch.check(folder)
  reviewer.watch.expose(root, true)
  const files = await write().finally(() => {
    reviewer.watch.check(folder)
    reviewer.watch.expose(root, false)
    reviewer.watch.rest()
  })

  const result: Reviewed = { files, unreviewed: [], setAside: [] }
  for (const text of reviewer.pending(root)) {
    const path = relative(root, text.file)
    if (!files.includes(path)) continue
    if (reviewer.needsAnswer(text, hooks)) {
      if (!yes && !(await mayStay(await reviewer.diff(text, root)))) {
        result.setAside.push({ path, keptAt: reviewer.setAside(text) })
        continue
      }
      reviewer.keep(text)
    }
    result.unreviewed.push(path)
  }
  return result
}

async function mayStay(diff: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false
  process.stderr.write(`${visibleText(diff)}\n`)
  return confirm('This gives another program a command to run with your rights. Let it stay?')
}

/** The folder that the config names, and what git's own hooks link to. */
async function gitHooksOf(checkout: Checkout): Promise<string[]> {
  const named = await checkout.setting('core.hooksPath')
  const own = join(checkout.folders.common, 'hooks')
  const linked = childrenOf(own).flatMap(({ name }) => tryRealPath(join(own, name)) ?? [])
  return [...(named ? [resolve(checkout.top, expandHome(named))] : []), ...linked]
}

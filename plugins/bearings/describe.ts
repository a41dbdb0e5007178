import { existsSync, opendirSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import { type GitFolders, gitFileText, headOf, ownGitFoldersOf, topOf } from '../../lib/repository.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { listed, shortened } from './fit.ts'
import type { Changed } from './git.ts'

/** The bytes for each part. With the words around them, they stay under 1,500. */
const ROOM = { branch: 60, changed: 260, commits: 280, layout: 270, programs: 130, sandbox: 240 }
const MAX_ENTRIES = 1000
const PROGRAMS =
  'node npm pnpm yarn bun deno python3 python uv poetry go cargo gcc clang make cmake java mvn gradle dotnet ruby php swift'

/** That of about 10,000 files. With more, `git status` would be a good part of the wait for the first request. */
const LARGE_INDEX_BYTES = 1_000_000

/** Finds the changed files. Undefined if git fails, or is stopped first. */
export type LateChanges = (stop: AbortSignal) => Promise<string | undefined>

export interface Bearings {
  text: string
  /** In a large repository, what the text leaves for later. */
  lateChanges?: LateChanges | undefined
}

/** What the model would otherwise spend its first steps on finding out. */
export async function describeWorkspace(deps: Dependencies, session: Session): Promise<Bearings> {
  const { sandbox, permissions } = deps
  const { cwd } = session
  const entries = entriesOf(cwd)
  const isShown = filterOf(cwd, entries.length > 0 ? await permissions?.hiddenFrom(session) : undefined)
  const [git, confinement] = await Promise.all([describeGit(deps, { cwd, isShown }), sandbox?.describe?.(session)])
  const more = entries.length === MAX_ENTRIES ? ', at least' : ''
  const layout = `Top level: ${listed(entries.filter(isShown), ROOM.layout) || (entries.length > 0 ? 'not shown' : 'empty')}${more}`
  const text = [
    'The workspace as this conversation begins:',
    untrusted({ source: 'workspace', text: [...git.lines, layout].join('\n') }),
    `On PATH: ${listed(programsOnPath(), ROOM.programs) || 'no known toolchain'}`,
    `Sandbox: ${shortened(confinement ?? 'none.', ROOM.sandbox)}`,
  ].join('\n')
  return { text, lateChanges: git.lateChanges }
}

/** A rule that is too slow to match throws. It would be as slow for the other names, so none of them is shown. */
function filterOf(cwd: string, isHidden: ((path: string) => boolean) | undefined): (path: string) => boolean {
  let hasFailed = false
  return path => {
    try {
      return !hasFailed && !isHidden?.(join(cwd, path).replace(/\/$/, ''))
    } catch {
      hasFailed = true
      return false
    }
  }
}

async function describeGit(
  deps: Dependencies,
  { cwd, isShown }: { cwd: string; isShown(path: string): boolean },
): Promise<{ lines: string[]; lateChanges?: LateChanges | undefined }> {
  const top = topOf(cwd)
  // A repository of dotfiles says nothing about a project that lies below it.
  const folders = top && (top === cwd || !isInside(top, userHome())) && ownGitFoldersOf(top)
  if (!top || !folders) return { lines: ['Not in a git repository.'] }
  const head = headOf(folders)
  const branch = `Branch: ${shortened(branchOf(folders, head), ROOM.branch)}`
  const index = entryAt(join(folders.own, 'index'))
  if (!head && !index) return { lines: [`${branch}, with no commits`] }
  const { askGit, askForChanges } = await import('./git.ts')
  const [place, isLarge] = [{ top, cwd, folders }, (index?.size ?? 0) > LARGE_INDEX_BYTES]
  const { changed, commits } = await askGit(deps, place, { withChanges: !isLarge })
  const lineOf = (files: Changed[]): string => {
    const shown = files.filter(({ path }) => isShown(path)).map(({ status, path }) => `${status} ${path}`)
    return `Changed: ${listed(shown, ROOM.changed) || 'nothing'}`
  }
  const lateChanges: LateChanges = async stop => {
    const files = await askForChanges(deps, place, stop)
    return files && `The workspace before your first step:\n${untrusted({ source: 'workspace', text: lineOf(files) })}`
  }
  const unknown = isLarge ? 'Changed: not known yet; may follow' : 'Changed: not known; run git status'
  const perCommit = Math.floor(ROOM.commits / (commits.length || 1)) - 1
  const lines = [
    branch,
    changed ? lineOf(changed) : unknown,
    ...(commits.length > 0 ? ['Latest commits:', ...commits.map(commit => shortened(commit, perCommit))] : []),
  ]
  return { lines, lateChanges: isLarge ? lateChanges : undefined }
}

function branchOf({ own }: GitFolders, head: string | undefined): string {
  const name = /^ref: refs\/heads\/([^.].*)/.exec(gitFileText(join(own, 'HEAD')))?.[1]
  const underWay = { merge: 'MERGE_HEAD', rebase: 'rebase-merge', 'cherry-pick': 'CHERRY_PICK_HEAD' }
  const [work] = Object.entries(underWay).find(([, file]) => existsSync(join(own, file))) ?? []
  return (name ?? (head ? 'none (detached)' : 'not known')) + (work ? `, in the middle of a ${work}` : '')
}

/** Folders first, and hidden names last. A folder may hold millions, so only the first are looked at. */
function entriesOf(folder: string): string[] {
  const names: string[] = []
  try {
    const listing = opendirSync(folder)
    for (let entry = listing.readSync(); entry && names.length < MAX_ENTRIES; entry = listing.readSync()) {
      if (entry.name !== '.git') names.push(entry.isDirectory() ? `${entry.name}/` : entry.name)
    }
    listing.closeSync()
  } catch {
    // The model finds out when it looks for itself.
  }
  const rank = (name: string): number => (name.startsWith('.') ? 2 : name.endsWith('/') ? 0 : 1)
  return names.sort().sort((a, b) => rank(a) - rank(b))
}

/** Asking each for its version would take longer than all the rest of a start. */
function programsOnPath(): string[] {
  const folders = [...new Set((process.env.PATH ?? '').split(delimiter))].filter(isAbsolute)
  return PROGRAMS.split(' ').filter(name => folders.some(folder => existsSync(`${folder}/${name}`)))
}

import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { realPath } from '../lib/real-path.ts'
import { replaceFile } from '../lib/update-file.ts'
import type { History } from '../plugins/history/api.ts'

/** Kept beside a worktree's files, out of its agent's reach. A folder without one holds no work. */
export interface Manifest {
  id: string
  parentId: string
  name: string
  /** The top of the repository that it is a copy of. */
  project: string
  /** Where the parent works, from that top. */
  subfolder: string
  /** The git tree that its changes are measured from. */
  base: string
}

export function worktreeId(parentId: string, name: string): string {
  return `${parentId.replaceAll('-', '').slice(0, 12)}-${name}`
}

export function folderOf(home: string, id = ''): string {
  return join(realPath(home), 'worktrees', id)
}

export function treeOf(home: string, id: string): string {
  return join(folderOf(home, id), 'tree')
}

export function manifestFile(home: string, id: string): string {
  return join(folderOf(home, id), 'worktree.json')
}

export function readManifest(home: string, id: string): Manifest | undefined {
  const file = manifestFile(home, id)
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined
}

export function writeManifest(home: string, manifest: Manifest): void {
  replaceFile(manifestFile(home, manifest.id), JSON.stringify(manifest))
}

export function manifests(home: string): Manifest[] {
  return existsSync(folderOf(home)) ? readdirSync(folderOf(home)).flatMap(id => readManifest(home, id) ?? []) : []
}

const holdKey = (id: string): string => `worktree:${id}`

/** For a worktree that went while `history` was disabled. Its id begins with that of its session. */
export async function releaseStaleHold(history: History, id: string): Promise<void> {
  const parent = await history.get(`${id.slice(0, 8)}-${id.slice(8, 12)}`).catch(() => undefined)
  if (parent) history.release({ id: parent.id, key: holdKey(id) })
}

export function hold(history: History | undefined, { id, parentId, name }: Manifest, maker = 'sub-agent'): void {
  const remedy =
    maker === 'sub-agent'
      ? `Apply them with /agents, or run: dscode worktree discard ${id}`
      : `Run "dscode worktree apply ${id}", or: dscode worktree discard ${id}`
  const reason = `its ${maker} ${name} has a worktree with unmerged changes. ${remedy}`
  history?.hold({ id: parentId, key: holdKey(id), reason })
}

export async function discard(
  home: string,
  history: History | undefined,
  { id, parentId }: Pick<Manifest, 'id' | 'parentId'>,
): Promise<void> {
  history?.release({ id: parentId, key: holdKey(id) })
  // First, so that what a crash leaves is not taken for a worktree in which files were deleted.
  rmSync(manifestFile(home, id), { force: true })
  await rm(folderOf(home, id), { recursive: true, force: true })
}

import { realpathSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import { childrenOf } from '../../../lib/entries.ts'
import { DscodeError, messageOf } from '../../../lib/errors.ts'
import { realFolder } from '../../../lib/folder.ts'
import { sha256 } from '../../../lib/hash.ts'
import { isFolder } from '../../../lib/peek.ts'
import type { Task } from '../model.ts'
import { isTaskFolder, readFolderTask } from './folder-task.ts'
import { exerciseId, isExercise, readExercise } from './polyglot.ts'

const MAX_DEPTH = 6

/** The tasks in or under a folder, in order. A malformed one has a `problem`. Throws if there is none. */
export async function readTasks(dir: string): Promise<Task[]> {
  const root = realFolder(dir, 'Name a folder of tasks.')
  const tasks = taskFolders(root, 0, new Set()).map(folder => {
    const real = realpathSync(folder)
    const place = relative(root, folder) || basename(root)
    return isExercise(real)
      ? { real, place, id: exerciseId(real), read: readExercise }
      : { real, place, id: place, read: readFolderTask }
  })
  if (tasks.length === 0) {
    const hint = "A task is a folder with instruction.md and tests/test.sh, or one of Aider's polyglot exercises."
    throw new DscodeError('NO_TASKS', { message: `There is no task in ${root}.`, hint })
  }
  // Two checkouts of the exercises side by side would give the same names.
  const areUnique = new Set(tasks.map(({ id }) => id)).size === tasks.length
  return tasks.map(({ real, place, id, read }) => {
    try {
      return { ...read(real, id), id: areUnique ? id : place }
    } catch (error) {
      return brokenTask({ id: areUnique ? id : place, folder: real, problem: messageOf(error) })
    }
  })
}

/** A suite may be a folder of links to tasks, so links are followed, each folder once. */
function taskFolders(folder: string, depth: number, seen: Set<string>): string[] {
  const real = realpathSync(folder)
  if (seen.has(real)) return []
  seen.add(real)
  if (isExercise(real) || isTaskFolder(real)) return [folder]
  if (depth === MAX_DEPTH) return []
  return childrenOf(folder)
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .map(({ name }) => join(folder, name))
    .filter(isFolder)
    .sort()
    .flatMap(child => taskFolders(child, depth + 1, seen))
}

function brokenTask({ id, folder, problem }: { id: string; folder: string; problem: string }): Task {
  const refuse = (): Promise<never> => Promise.reject(new DscodeError('TASK_BROKEN', { message: problem }))
  return {
    id,
    problem,
    instruction: '',
    fingerprint: sha256(problem),
    secretFolders: [folder],
    judgeSeconds: 0,
    prepare: refuse,
    stageTests: refuse,
  }
}

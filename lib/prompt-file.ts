import { existsSync, readdirSync, statSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import { entryAt } from './entries.ts'
import { DscodeError, messageOf } from './errors.ts'
import { isInside, realPath } from './real-path.ts'
import { decodeText, readText } from './text-file.ts'

// Files that users write for the model to follow: skills, presets and instructions.

const MAX_KILOBYTES = 1024
export const MAX_PROMPT_BYTES = MAX_KILOBYTES * 1024

/** Whether the session's policy keeps a real path from the model. */
export type Hides = (path: string) => Promise<boolean>

/** Where these files are read from: the disk, or the disk with accepted texts in the place of unreviewed ones. */
export interface PromptFiles {
  realPath(path: string): string
  /** A broken link is present too, so that the user hears of it. */
  isPresent(path: string): boolean
  /** As `entriesOf`. */
  entriesOf(folder: string): string[]
  /** As `readPromptFile`. */
  read(file: string): string
}

export const ON_DISK: PromptFiles = {
  realPath,
  isPresent: path => entryAt(path) !== undefined,
  entriesOf,
  read: readPromptFile,
}

/** In order of name, without those that start with a dot. None if there is no such folder. */
export function entriesOf(folder: string): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return []
  return readdirSync(folder)
    .filter(name => !name.startsWith('.'))
    .sort()
}

/** The Markdown files under a folder, less READMEs, a few levels deep. */
export function markdownUnder(folder: string, disk: PromptFiles, depth = 3): string[] {
  return disk.entriesOf(folder).flatMap(name => {
    if (/\.md$/i.test(name)) return /^readme\.md$/i.test(name) ? [] : [join(folder, name)]
    return depth > 0 ? markdownUnder(join(folder, name), disk, depth - 1) : []
  })
}

/** Refuses a pipe or a device, which might never end, and a file too large to be meant for a model. */
export function readPromptFile(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (stats && !stats.isFile()) throw refusal(`${file} is not a regular file.`)
  if (stats && stats.size > MAX_PROMPT_BYTES) throw refusal(`${file} is over ${MAX_KILOBYTES} KB.`, 'Shorten it.')
  return promptText(readText(file), file)
}

export function decodePromptFile(bytes: Uint8Array, file: string): string {
  return promptText(decodeText(bytes, file), file)
}

function promptText(text: string, file: string): string {
  if (text.includes('\0')) throw refusal(`${file} is not UTF-8 text.`, 'Save it as UTF-8.')
  return text.replace(/\r\n?/g, '\n')
}

/** The real path of a file that a project supplies. Throws if the project has no right to put it before the model. */
export async function projectPath(options: {
  path: string
  workspace: string
  hides?: Hides
  disk?: PromptFiles
}): Promise<string> {
  const { path, workspace, hides, disk = ON_DISK } = options
  const real = disk.realPath(path)
  if (!isInside(workspace, real)) throw refusal(`${path} leads outside the workspace.`, 'Keep a copy inside it.')
  // git's own files may hold the token of a remote.
  if (relative(workspace, real).split(sep).includes('.git') || (await hides?.(real))) throw hiddenError(path)
  return real
}

export function hiddenError(path: string): DscodeError {
  return refusal(`${path} is, or leads to, a file that the model may not read.`)
}

/** For a message that names a file which is left out. */
export function problemOf(error: unknown, workspace: string): string {
  return messageOf(error).replaceAll(`${workspace}${sep}`, '')
}

function refusal(message: string, hint?: string): DscodeError {
  return new DscodeError('FILE_REFUSED', { message, hint })
}

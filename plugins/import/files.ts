import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { applyEdits, modify, parseTree } from 'jsonc-parser'
import { codexHome } from '../../lib/claude-places.ts'
import { usageError } from '../../lib/errors.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { updateFile } from '../../lib/update-file.ts'

export type Table = Record<string, unknown>

export function claudeFiles(): { state: string; settings: string } {
  const chosen = process.env.CLAUDE_CONFIG_DIR
  return {
    state: resolve(chosen || homedir(), '.claude.json'),
    settings: resolve(chosen || join(homedir(), '.claude'), 'settings.json'),
  }
}

/** A missing file is an empty one. */
export function readJson(file: string): Table {
  return parseJsonObject(readTextIfPresent(file) ?? '', file)
}

/** Sets one value in a file of dscode's home, and keeps its comments. A last step of -1 adds to a list. */
export async function saveJson(
  { home, file }: { home: string; file: string },
  path: (string | number)[],
  value: unknown,
): Promise<void> {
  const real = realOrGiven(file)
  const others = [...Object.values(claudeFiles()), join(codexHome(), 'hooks.json')]
  if (others.some(other => isInside(realOrGiven(other), real))) {
    throw usageError(`${file} is a link to another agent's file, which stays as it is.`, 'Replace it with a copy.')
  }
  const change = (text: string): string => {
    const base = parseTree(text) ? text : `${text}\n{}\n`.trimStart()
    return applyEdits(base, modify(base, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }))
  }
  await updateFile({ home, file, change })
}

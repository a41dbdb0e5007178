import { constants, existsSync, readdirSync } from 'node:fs'
import { cp, rm } from 'node:fs/promises'
import { outputsOf, type Parts } from './tables.ts'

export function removeOutputs(parts: Parts, id: string): Promise<void> {
  return rm(outputsOf(parts, id), { recursive: true, force: true })
}

/** Returns the new folder, if there was anything to copy. */
export async function copyOutputs(parts: Parts, ids: { from: string; to: string }): Promise<string | undefined> {
  const [from, to] = [outputsOf(parts, ids.from), outputsOf(parts, ids.to)]
  if (!existsSync(from) || readdirSync(from).length === 0) return undefined
  await cp(from, to, { recursive: true, mode: constants.COPYFILE_FICLONE })
  return to
}

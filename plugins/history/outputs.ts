import { constants, existsSync, readdirSync } from 'node:fs'
import { cp, rm } from 'node:fs/promises'
import { type Dependencies, outputsOf } from './tables.ts'

export function removeOutputs(deps: Dependencies, id: string): Promise<void> {
  return rm(outputsOf(deps, id), { recursive: true, force: true })
}

/** Returns the new folder, if there was anything to copy. */
export async function copyOutputs(deps: Dependencies, ids: { from: string; to: string }): Promise<string | undefined> {
  const [from, to] = [outputsOf(deps, ids.from), outputsOf(deps, ids.to)]
  if (!existsSync(from) || readdirSync(from).length === 0) return undefined
  await cp(from, to, { recursive: true, mode: constants.COPYFILE_FICLONE })
  return to
}

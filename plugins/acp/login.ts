import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { commandFile } from '../../lib/package-root.ts'

/** An editor can only add arguments to the command that it was given, so `acp --login` stands in for `init`. */
export async function runInit(): Promise<number> {
  const child = spawn(process.execPath, [commandFile, 'init'], { stdio: 'inherit' })
  const [code] = await once(child, 'close')
  return code ?? 1
}

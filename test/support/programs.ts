import { spawnSync } from 'node:child_process'
import type { TestContext } from 'vitest'

const working = new Set<string>()

/** Skips the test, and says so, unless the command works. In CI a missing program fails instead. */
export function requireProgram(context: TestContext, program: string, args = ['--version']) {
  const command = [program, ...args].join(' ')
  if (working.has(command) || spawnSync(program, args, { stdio: 'ignore' }).status === 0)
    return void working.add(command)
  const reason = `This test needs a working \`${program === 'which' ? args[0] : program}\`.`
  if (process.env.CI === 'true') throw new Error(reason)
  console.warn(`Skipped "${context.task.name}": ${reason}`)
  context.skip(reason)
}

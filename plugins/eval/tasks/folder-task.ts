// A task in its own folder: instruction.md, environment/, tests/test.sh, and perhaps solution/solve.sh and task.toml.
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parse, TomlError } from 'smol-toml'
import * as z from 'zod'
import { isFile, isFolder, textOrNothing } from '../../../lib/peek.ts'
import { readText, readTextIfPresent } from '../../../lib/text-file.ts'
import { MAX_TIMER_SECONDS } from '../../../lib/time.ts'
import type { Task } from '../model.ts'
import { placeDependencies, readDependencies } from './dependencies.ts'
import { copy, filesUnder, fingerprintOf } from './files.ts'
import { copyScripts } from './scripts.ts'

export const DEFAULT_JUDGE_SECONDS = 600

const CONTAINER_FILE = /^(Dockerfile|\.dockerignore|(docker-)?compose\.ya?ml)$/
const NO_CONTAINERS = 'dscode eval starts no container: run this task with Harbor'

/** The other tables and keys are Harbor's. */
const settingsSchema = z.object({
  verifier: z.object({ timeout_sec: z.number().positive().max(MAX_TIMER_SECONDS).optional() }).optional(),
  dscode: z
    .strictObject({ test_cmd: z.string().trim().min(1).optional(), dependencies: z.string().min(1).optional() })
    .optional(),
})

/** Any one part will do, so that a task which lacks the others is reported and not passed over. */
export function isTaskFolder(folder: string): boolean {
  return ['instruction.md', 'task.toml', 'tests/test.sh'].some(path => existsSync(join(folder, path)))
}

/** Throws if it is malformed. */
export function readFolderTask(folder: string, id: string): Task {
  const instruction = readInstruction(folder)
  if (!textOrNothing(join(folder, 'tests/test.sh')).trim()) {
    throw new Error('Its tests/test.sh is missing or empty. Write one that exits 0 if the work is right.')
  }
  const environment = environmentOf(folder)
  const { verifier, dscode } = readSettings(join(folder, 'task.toml'))
  const dependencies = dscode?.dependencies ? readDependencies(resolve(folder, dscode.dependencies)) : undefined
  const stage = (part: string, entry: string) => async (to: string) =>
    copyScripts({ from: realpathSync(join(folder, part)), to, entry })
  const parts = ['environment', 'tests', 'solution'].filter(part => isFolder(join(folder, part)))
  const files = ['instruction.md', 'task.toml'].filter(name => isFile(join(folder, name)))
  return {
    id,
    instruction,
    fingerprint: fingerprintOf(folder, [...files, ...parts.flatMap(part => filesUnder(folder, part))]),
    testCommand: dscode?.test_cmd,
    secretFolders: [folder],
    judgeSeconds: verifier?.timeout_sec ?? DEFAULT_JUDGE_SECONDS,
    async prepare(workspace) {
      if (environment) copy(environment, workspace)
      if (dependencies) await placeDependencies(dependencies, workspace)
    },
    ...(dependencies && { restore: workspace => placeDependencies(dependencies, workspace) }),
    stageTests: stage('tests', 'test.sh'),
    ...(isFile(join(folder, 'solution/solve.sh')) && { stageSolution: stage('solution', 'solve.sh') }),
  }
}

function readInstruction(folder: string): string {
  const file = join(folder, 'instruction.md')
  const instruction = isFile(file) ? readText(file).replaceAll('\r\n', '\n').trim() : ''
  if (!instruction) throw new Error('Its instruction.md is missing or empty. Say there what the agent is to do.')
  return instruction
}

/** Undefined for a task that starts from nothing, since git keeps no empty folder. */
function environmentOf(folder: string): string | undefined {
  const environment = join(folder, 'environment')
  if (!existsSync(environment)) return undefined
  if (!isFolder(environment)) throw new Error('Its environment is not a folder. Put the starting files in one.')
  const names = readdirSync(environment)
  if (!names.some(name => CONTAINER_FILE.test(name))) return realpathSync(environment)
  if (names.every(name => CONTAINER_FILE.test(name))) {
    throw new Error(`Its environment/ only describes a container. ${NO_CONTAINERS}, or put its starting files there.`)
  }
  // Such a script exits 0 whatever the tests say.
  if (/^[^#\n]*\/logs\/verifier\/reward/m.test(textOrNothing(join(folder, 'tests/test.sh')))) {
    throw new Error(`Its tests report to /logs/verifier. ${NO_CONTAINERS}, or let test.sh answer by its exit code.`)
  }
  return realpathSync(environment)
}

function readSettings(file: string): z.infer<typeof settingsSchema> {
  try {
    return settingsSchema.parse(parse(readTextIfPresent(file) ?? ''))
  } catch (error) {
    if (error instanceof TomlError) throw new Error(`task.toml, line ${error.line}: ${error.message.split('\n')[0]}.`)
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined
    throw issue ? new Error(`task.toml, ${issue.path.join('.')}: ${issue.message}.`) : error
  }
}

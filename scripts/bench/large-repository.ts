import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Contestant } from './contestants.ts'
import { freshPlace, type Place } from './place.ts'
import { type Samples, type Seat, takeSeat } from './scenario.ts'

const FILES_EACH = 20

function git({ cwd, env }: Place, ...args: string[]): void {
  const settings = ['user.name=bench', 'user.email=bench@localhost', 'gc.auto=0'].flatMap(setting => ['-c', setting])
  execFileSync('git', [...settings, ...args], { cwd, env, stdio: 'pipe' })
}

/** Files of about 1 KB, twenty to a folder. */
export function fill(cwd: string, files: number): void {
  writeFileSync(join(cwd, '.gitignore'), 'dist/\n*.log\n')
  for (let number = 0; number < files / FILES_EACH; number++) {
    const folder = join(cwd, `package-${number % 50}`, `module-${number}`)
    mkdirSync(folder, { recursive: true })
    for (let file = 0; file < FILES_EACH; file++) {
      writeFileSync(join(folder, `file-${file}.ts`), `export const value = '${number}-${file}'\n`.repeat(33))
    }
  }
}

/** Measures each contestant in turn, every time with an empty home and a fresh clone of that many files. */
export async function inFreshClones<T>(
  { files, contestants, runs }: { files: number; contestants: Contestant[]; runs: number },
  measure: (seat: Seat) => Promise<T>,
): Promise<Samples<T>> {
  const origin = freshPlace()
  const samples: Samples<T> = new Map(contestants.map(({ name }) => [name, []]))
  try {
    fill(origin.cwd, files)
    git(origin, 'add', '--all')
    git(origin, 'commit', '--quiet', '--message=All')
    git(origin, 'gc', '--quiet')
    for (let run = 0; run < runs; run++) {
      for (const contestant of contestants) {
        const seat = await takeSeat(contestant)
        try {
          rmSync(join(seat.cwd, '.git'), { recursive: true })
          git(seat, 'clone', '--quiet', '--no-local', origin.cwd, '.')
          // Writing the clone out would otherwise share the disk with the run.
          execFileSync('sync')
          samples.get(seat.name)?.push(await measure(seat))
        } finally {
          seat.remove()
        }
      }
    }
    return samples
  } finally {
    origin.remove()
  }
}

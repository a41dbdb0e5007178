import { cpSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { commandFile, packageRoot } from '../../../lib/package-root.ts'
import { PARSED_OVERLAYS, type ParsedOverlays } from '../../../rows/built-in.ts'
import type { Command } from '../../peers.ts'
import { median, timedRun } from '../measure.ts'
import { bodyOf } from '../model.ts'
import type { Row, Scenario, Seat } from '../scenario.ts'

const GROUPS = [
  ['skills', 'instructions', 'memory', 'hooks', 'presets', 'code'],
  ['packages', 'mcp'],
]
/** The difference is small beside the noise of one run. */
const PAIRS_A_RUN = 40

/** A copy of the build that lacks some rows. A `--patch` would load the YAML parser, which costs more than they do. */
interface Copy {
  command: Command
  lacks: string[]
}

function copyWithout(lacks: string[], seat: Seat): Copy {
  // Every copy's path is of one length, so that all do the same work on it.
  const root = mkdtempSync(join(seat.home, 'copy-'))
  const copyOf = (path: string): string => join(root, relative(packageRoot, path))
  // Each copy makes its own code cache, of the functions that it runs.
  const filter = (path: string): boolean => path !== join(packageRoot, 'dist/cache')
  for (const entry of ['bin', 'dist', 'overlays', 'skills', 'package.json']) {
    cpSync(join(packageRoot, entry), join(root, entry), { recursive: true, filter })
  }
  symlinkSync(join(packageRoot, 'node_modules'), join(root, 'node_modules'))
  writeFileSync(copyOf(PARSED_OVERLAYS), JSON.stringify(overlaysWithout(lacks)))
  return {
    command: [process.execPath, copyOf(commandFile), ...seat.exec('Say hello.').slice(seat.command.length)],
    lacks,
  }
}

function overlaysWithout(ids: string[]): ParsedOverlays {
  const overlays: ParsedOverlays = JSON.parse(readFileSync(PARSED_OVERLAYS, 'utf8'))
  for (const id of ids) {
    const holders = Object.values(overlays).filter(({ entries }) => entries.some(({ fields }) => fields.id === id))
    if (holders.length === 0) throw new Error(`No built-in overlay has the row "${id}".`)
    for (const overlay of holders) overlay.entries = overlay.entries.filter(({ fields }) => fields.id !== id)
  }
  return overlays
}

async function reply(seat: Seat, { command, lacks }: Copy): Promise<number> {
  const requests = seat.model.play([{ deltas: ['Hello.'] }])
  const { ms } = await timedRun(command, seat)
  const [request] = requests
  if (request && bodyOf(request).includes('skill-creator') !== lacks.includes('skills')) return ms
  throw new Error(`A run without [${lacks.join(', ')}] did not send the request that it should.`)
}

/** With new copies each time, since two copies of one build can differ by 2 ms. */
async function differences(ids: string[], seat: Seat): Promise<number[]> {
  const [whole, lean] = [copyWithout([], seat), copyWithout(ids, seat)]
  for (const copy of [whole, lean]) await reply(seat, copy)
  const found: number[] = []
  while (found.length < PAIRS_A_RUN) {
    // Each goes first in turn, so that neither gains from its place.
    found.push((await reply(seat, whole)) - (await reply(seat, lean)))
    found.push(-(await reply(seat, lean)) + (await reply(seat, whole)))
  }
  return found
}

async function costOf(ids: string[], seat: Seat, runs: number): Promise<Row> {
  const all: number[] = []
  for (let run = 0; run < runs; run++) all.push(...(await differences(ids, seat)))
  return { label: `what ${ids.join(', ')} add`, unit: 'ms', values: { dscode: median(all) } }
}

export default {
  title: 'One reply, with nothing configured',
  async run({ contestants, runs, seat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode) return []
    const rows: Row[] = []
    for (const ids of GROUPS) rows.push(await costOf(ids, await seat(dscode), runs))
    return rows
  },
} satisfies Scenario

import { execFile } from 'node:child_process'
import { cp, mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'
import { type BuildOptions, build, type Metafile } from 'esbuild'
import { packageRoot } from '../lib/package-root.ts'
import { entriesOf } from '../lib/prompt-file.ts'
import { readText } from '../lib/text-file.ts'
import { PARSED_SKILLS, type ParsedSkills, SHIPPED_SKILLS } from '../plugins/skills/shipped.ts'
import { readSkill } from '../plugins/skills/skill-file.ts'
import { builtInOverlays, OVERLAYS, PARSED_OVERLAYS, type ParsedOverlays } from '../rows/built-in.ts'
import { patchOverlay } from '../rows/overlays.ts'
import { buildChunks } from './chunks.ts'
import { writeLicences } from './licences.ts'
import { packParsers } from './parsers.ts'
import { warmCodeCache } from './warm-up.ts'

const dist = join(packageRoot, 'dist')
const shared = {
  absWorkingDir: packageRoot,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  logLevel: 'warning',
  metafile: true,
} satisfies BuildOptions

/** Programs that run by themselves, in another thread or process: every `*.entry.ts`. */
async function buildEntries(): Promise<{ metafile: Metafile }> {
  const entryPoints: Record<string, string> = {}
  for (const folder of ['rows', 'plugins']) {
    const files = await readdir(join(packageRoot, folder), { recursive: true })
    for (const file of files.filter(name => name.endsWith('.entry.ts'))) {
      entryPoints[basename(file, '.entry.ts')] = join(folder, file)
    }
  }
  return build({
    ...shared,
    entryPoints,
    outdir: join(dist, 'entries'),
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  })
}

/** `dscode/plugin`, `dscode/testing` and `dscode/sdk`, with their types. */
async function buildSdk(): Promise<{ metafile: Metafile }> {
  const entryPoints = ['sdk/plugin.ts', 'sdk/testing.ts', 'sdk/agent.ts']
  await promisify(execFile)(join(packageRoot, 'node_modules/.bin/tsc'), ['-p', 'sdk'], { cwd: packageRoot })
  return build({ ...shared, entryPoints, outdir: dist, entryNames: 'sdk-[name]', format: 'esm' })
}

/** The web page: its script, its styles, and the files in public/ as they are. */
async function buildPage(): Promise<{ metafile: Metafile }> {
  const outdir = join(dist, 'web')
  await cp(join(packageRoot, 'plugins/web/page/public'), outdir, { recursive: true })
  return build({
    ...shared,
    entryPoints: ['plugins/web/page/main.tsx', 'plugins/web/page/styles/main.css'],
    outdir,
    entryNames: '[name]',
    platform: 'browser',
    target: ['chrome123', 'firefox121', 'safari17.5'],
    format: 'esm',
    splitting: true,
    minify: true,
  })
}

async function writeParsedOverlays(): Promise<void> {
  const parsed: ParsedOverlays = {}
  for (const name of builtInOverlays()) {
    const file = join(OVERLAYS, name)
    const entries = (await patchOverlay(file)).map(({ inserts, fields, locate }) => {
      return { inserts, fields, line: Number(locate().slice(file.length + 1)) }
    })
    parsed[name] = { text: readText(file), entries }
  }
  await writeFile(PARSED_OVERLAYS, JSON.stringify(parsed))
}

async function writeParsedSkills(): Promise<void> {
  const parsed: ParsedSkills = {}
  for (const name of entriesOf(SHIPPED_SKILLS)) {
    const folder = join(SHIPPED_SKILLS, name)
    parsed[name] = await readSkill({ folder, file: join(folder, 'SKILL.md') })
  }
  await writeFile(PARSED_SKILLS, JSON.stringify(parsed))
}

await rm(dist, { recursive: true, force: true })
await mkdir(dist)
const [chunks, ...others] = await Promise.all([buildChunks(shared, dist), buildEntries(), buildPage(), buildSdk()])
await packParsers(dist)
writeLicences([chunks, ...others].map(({ metafile }) => metafile))
await writeParsedOverlays()
await writeParsedSkills()
await writeFile(join(dist, 'bundle.json'), JSON.stringify(chunks.manifest))
await warmCodeCache()

import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { peersFolder } from '../../scripts/peers.ts'
import { project, ROOT, says, startModel, temporaryFolder } from '../support/project.ts'
import { expectPluginProject, expectTurn, expectTypesOnTheirOwn } from './checks.ts'
import { repository, run, toolchain } from './toolchain.ts'

const PAIRS = (process.env.PAIRS ?? '20/11 24/12').split(' ')
const MAX_MEGABYTES = 100
const TARBALL = `dscode-${manifest.version}.tgz`

/** The command in that row of the manual's table, so that what is documented is what is tested. */
function documented(row: string) {
  const manual = readFileSync(join(ROOT, 'docs/install.md'), 'utf8')
  return new RegExp(`^\\| ${row}.* \\| \`(.*)\` \\|$`, 'm').exec(manual)[1]
}

async function expectWorking(tools) {
  expect(await tools.shell('/', 'dscode --version')).toBe(`${manifest.version}\n`)
  await expectTurn(tools.dscode, tools.PATH)
  const isOld = tools.nodeMajor < 22
  const has = (path: string) => existsSync(join(tools.installed, path))
  expect([has('.sqlite'), has('node_modules/better-sqlite3')]).toEqual([isOld, !isOld])
  expect(tools.compilersCalled()).toBe('')
}

/** From the checkout's own build, for the tests that are not about building. */
async function packed() {
  const folder = temporaryFolder()
  await run(ROOT, ['npm', 'pack', '--ignore-scripts', '--pack-destination', folder])
  return folder
}

describe.for(PAIRS)('Node/npm %s', pair => {
  test('from the tarball of a new clone', async context => {
    const [tools, clone, folder] = [await toolchain(context, pair), await repository(), temporaryFolder()]
    await tools.shell(clone, `npm pack --pack-destination ${folder}`)
    rmSync(clone, { recursive: true })
    await tools.shell(folder, documented('A tarball'))
    await expectWorking(tools)
    await expectPluginProject(tools)
    const kilobytes = Number.parseInt(await run(tools.installed, ['du', '-sk', '.']), 10)
    expect((kilobytes * 1024) / 1e6).toBeLessThan(MAX_MEGABYTES)
  })

  test('from a git URL', async context => {
    const [tools, clone] = [await toolchain(context, pair), await repository()]
    await tools.shell(temporaryFolder(), documented('A git URL').replace(/git\+https\S+/, `git+file://${clone}`))
    rmSync(clone, { recursive: true })
    await expectWorking(tools)
  })

  test('from a clone, and as an archive that needs no Node', async context => {
    const [tools, clone] = [await toolchain(context, pair), await repository()]
    await tools.shell(clone, documented('A clone'))
    await expectWorking(tools)

    const archive = (await tools.shell(clone, 'npm run --silent pack:portable')).trim()
    const [folder, bin] = [temporaryFolder(), temporaryFolder()]
    await run(folder, ['tar', '-xzf', archive])
    rmSync(clone, { recursive: true })
    for (const program of ['sh', 'bash', 'git', 'bwrap', 'readlink']) {
      symlinkSync((await run(bin, ['which', program])).trim(), join(bin, program))
    }
    const unpacked = join(folder, readdirSync(folder)[0])
    symlinkSync(join(unpacked, 'bin/dscode'), join(bin, 'dscode'))
    await expectTurn(join(bin, 'dscode'), bin)
    expect(await run(bin, ['ldd', join(unpacked, 'node/bin/node')])).not.toContain(peersFolder())
  })
})

test('a project that depends on the tarball gets whole types', async context => {
  await expectTypesOnTheirOwn(await toolchain(context, '24/12'), join(await packed(), TARBALL))
})

/** One home, and an installation that is run by whichever Node the test names. */
async function installation(tools, flags = '') {
  await tools.shell(await packed(), `npm install --global ${flags} ./${TARBALL}`)
  const p = project()
  const dscode = async ({ node }, args: string[], env = {}) =>
    run(p.cwd, ['sh', '-c', '"$@" 2>&1; echo "exit $?"', 'sh', node, tools.dscode, ...args], { ...p.env, ...env })
  return {
    /** Returns all that the model was sent. */
    async turn(user, ...args: string[]) {
      const model = await startModel([says('Noted.')])
      expect(await dscode(user, ['exec', ...args], { DEEPSEEK_BASE_URL: model.url })).toContain('exit 0')
      return JSON.stringify(model.requests[0].messages)
    },
    async expectAdviceToWork(user, cause: string) {
      const failure = await dscode(user, ['exec', 'Work.'])
      expect(failure).toContain(cause)
      expect(failure).toMatch(/exit 1\n$/)
      const [, command] = /Run: (.*)/.exec(failure)
      const report = await dscode(user, ['doctor'])
      expect(report).toMatch(new RegExp(`^error +node +.*${cause}`))
      expect(report).toContain(command)
      await user.shell(p.cwd, command)
      expect(await dscode(user, ['doctor'])).toMatch(/^ok +node /)
    },
  }
}

test.for([
  ['20/11', '24/12'],
  ['24/12', '20/11'],
])('installed with %s and run with %s, the advice works and the session goes on', async (pairs, context) => {
  const [first, second] = [await toolchain(context, pairs[0]), await toolchain(context, pairs[1])]
  const { turn, expectAdviceToWork } = await installation(first)
  await turn(first, 'One.')
  await expectAdviceToWork(second, 'it is not installed')
  await turn(second, '--continue', 'Two.')
  expect(await turn(first, '--continue', 'Three.')).toMatch(/One\..*Two\..*Three\./)
})

test('an install from git that was not let build names the flag', async context => {
  const [tools, clone] = [await toolchain(context, '24/12'), await repository()]
  await tools.shell('/', `npm install --global --allow-git=root --ignore-scripts git+file://${clone}`)
  expect(await tools.shell('/', 'dscode --version 2>&1; true')).toContain('again with --ignore-scripts=false')
})

test('on Node 20, a skipped install script is named', async context => {
  const tools = await toolchain(context, '20/11')
  await (await installation(tools, '--ignore-scripts')).expectAdviceToWork(tools, 'skipped an install script')
})

test('a glibc that is too old for the addon is named', async context => {
  const tools = await toolchain(context, '24/12')
  const { expectAdviceToWork } = await installation(tools)
  // An addon that asks for a glibc of the future gets the same refusal from the system's loader.
  const addon = join(tools.installed, `node_modules/better-sqlite3/prebuilds/linux-${process.arch}.node`)
  writeFileSync(addon, readFileSync(addon, 'latin1').replaceAll('GLIBC_2.34', 'GLIBC_9.34'), 'latin1')
  await expectAdviceToWork(tools, 'older than its GLIBC_9.34')
})

import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { requireSandbox } from '../sandbox/support.ts'
import { project, says } from '../support/project.ts'

/** Root may write anything, so the command runs as a user with no such right. */
const asUser = (mounts = '', first = ':') =>
  `exec bwrap --dev-bind / / --unshare-user --uid 1000 --cap-drop ALL ${mounts} sh -c '${first}; exec "$@"' sh "$@"`

async function usedHome() {
  const p = project()
  expect((await p.run(['session', 'list'])).code).toBe(0)
  return { p, file: join(p.home, 'state.sqlite3') }
}

async function expectNamed(p, cause: string, before?: string) {
  const [turn, doctor] = [await p.turn([], [], { before }), await p.run(['doctor'], { before })]
  expect(turn).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringContaining(cause) })
  expect(turn.stderr + doctor.stdout).not.toContain('disabled: true')
}

test.each([
  [0, 'it is empty (0 bytes)'],
  [1, 'it is empty (1 byte)'],
  [10, 'file is not a database'],
  [5000, 'database disk image is malformed'],
])('a database cut to %i bytes is named, and left as it is', async (size, cause) => {
  const { p, file } = await usedHome()
  truncateSync(file, size)
  await expectNamed(p, `${file}: ${cause}`)
  expect(p.bytes(file)).toHaveLength(size)
})

test('the log of an emptied or missing database is kept, and a backup brings the home back', async () => {
  const { p, file } = await usedHome()
  await p.run(['backup', '../good'])
  const log = p.write(`${file}-wal`, 'the only copy')
  truncateSync(file)
  expect((await p.turn([])).code).toBe(1)
  expect(await p.run(['backup', '../bad'])).toMatchObject({ code: 1, stderr: expect.stringContaining('it is empty') })
  rmSync(file)
  await expectNamed(p, 'its -wal file holds saved work')
  expect(p.read(log)).toBe('the only copy')
  expect((await p.run(['restore', '../good'])).code).toBe(0)
  expect((await p.turn([says('Hi.')])).code).toBe(0)
})

test('a file in the place of the home is named', async () => {
  const p = project()
  await expectNamed(p, `${p.write(p.home, 'mine')}: a file is in the place of a folder`)
})

test('a read-only file system, folder or database is named, and nothing is left to mend afterwards', async context => {
  requireSandbox(context)
  const { p, file } = await usedHome()
  onTestFinished(() => chmodSync(p.home, 0o700))
  await expectNamed(p, `${p.home}: it is on a read-only file system`, asUser(`--ro-bind ${p.home} ${p.home}`))
  for (const [path, mode] of [
    [file, 0o400],
    [p.home, 0o500],
    [p.home, 0],
  ] as const) {
    chmodSync(path, mode)
    await expectNamed(p, `${path}: it is read-only or closed to this user`, asUser())
    chmodSync(path, 0o700)
  }
  expect((await p.turn([says('Hi.')], [], { before: asUser() })).code).toBe(0)
})

test('a full disk is named, and a first start on one leaves no empty database', async context => {
  requireSandbox(context)
  const p = project()
  mkdirSync(p.home)
  const small = `--size 4000000 --tmpfs ${p.home}`
  const fill = `head -c 5000000 /dev/zero > ${p.home}/filler 2>/dev/null`
  await expectNamed(p, 'disk is full', asUser(small, fill))
  const before = asUser(small, `${fill}; "$@"; rm ${p.home}/filler`)
  expect(await p.run(['session', 'list'], { before })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('disk is full'),
  })
})

test('a link in the place of a new database is followed', async () => {
  const p = project()
  const elsewhere = join(p.root, 'elsewhere')
  for (const folder of [p.home, elsewhere]) mkdirSync(folder)
  symlinkSync(join(elsewhere, 'data'), join(p.home, 'state.sqlite3'))
  expect((await p.run(['session', 'list'])).code).toBe(0)
  expect(readdirSync(elsewhere)).toEqual(['data'])
})

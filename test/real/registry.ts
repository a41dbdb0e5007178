import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect } from 'vitest'
import { REAL_TOOLS } from '../../scripts/real-tools.ts'
import { serve } from '../support/loopback.ts'
import { temporaryFolder } from '../support/project.ts'
import { shell } from './twins.ts'

const WHEEL = 'greeter-1.0-py3-none-any.whl'

const SOURCES = {
  'package/package.json': '{"name":"greeter","version":"1.0.0"}',
  'package/index.js': 'module.exports = "hello"',
  'greeter-1.0.0/Cargo.toml': '[package]\nname = "greeter"\nversion = "1.0.0"\n',
  'greeter-1.0.0/src/lib.rs': 'pub fn hello() -> u8 { 5 }',
  'example.com/greeter@v1.0.0/go.mod': 'module example.com/greeter\n',
  'example.com/greeter@v1.0.0/greeter.go': 'package greeter\n\nconst Hello = "hello"\n',
  'greeter.py': 'HELLO = "hello"\n',
  'greeter-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n',
  'greeter-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  'greeter-1.0.dist-info/RECORD': '',
}

const PACK = `
  zip() { python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    for name in sys.argv[2:]: archive.write(name)' "$@"; }
  mkdir -p site/go/example.com/greeter/@v site/pypi/greeter
  tar czf site/greeter.tgz package; tar czf site/greeter.crate greeter-1.0.0
  zip site/go/example.com/greeter/@v/v1.0.0.zip example.com/*/*
  zip site/pypi/greeter/${WHEEL} greeter.py greeter-1.0.dist-info/*`

/** A stand-in on loopback for the registries of npm, PyPI, cargo and Go, each with `greeter`, and for Maven Central. */
export async function startRegistry() {
  const folder = temporaryFolder()
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
  }
  const visits: string[] = []
  const port = await serve(({ url }, response) => {
    const path = decodeURIComponent(url).replace(/\/$/, '/index.html')
    const file = path.startsWith('/maven/')
      ? join(REAL_TOOLS.maven, 'repository', path.slice(7))
      : join(folder, 'site', path)
    visits.push(path)
    if (!existsSync(file) || !statSync(file).isFile()) return void response.writeHead(404).end()
    response
      .writeHead(200, { 'content-type': path.endsWith('.html') ? 'text/html' : 'application/json' })
      .end(readFileSync(file))
  })
  const url = `http://127.0.0.1:${port}`
  for (const [path, text] of Object.entries(SOURCES)) write(path, text)
  expect(await shell(PACK, { cwd: folder, env: process.env })).toEqual({ code: 0, output: '' })
  const digest = (name: string, path: string, encoding) =>
    createHash(name)
      .update(readFileSync(join(folder, 'site', path)))
      .digest(encoding)
  const dist = { tarball: `${url}/greeter.tgz`, integrity: `sha512-${digest('sha512', 'greeter.tgz', 'base64')}` }
  const versions = { '1.0.0': { name: 'greeter', version: '1.0.0', dist } }
  const crate = {
    name: 'greeter',
    vers: '1.0.0',
    deps: [],
    features: {},
    cksum: digest('sha256', 'greeter.crate', 'hex'),
  }
  write('site/npm/greeter', JSON.stringify({ name: 'greeter', 'dist-tags': { latest: '1.0.0' }, versions }))
  write('site/pypi/greeter/index.html', `<a href="${WHEEL}">${WHEEL}</a>`)
  write('site/cargo/config.json', JSON.stringify({ dl: `${url}/{crate}.crate` }))
  write('site/cargo/gr/ee/greeter', JSON.stringify(crate))
  write('site/go/example.com/greeter/@v/list', 'v1.0.0\n')
  write('site/go/example.com/greeter/@v/v1.0.0.info', '{"Version":"v1.0.0"}')
  write('site/go/example.com/greeter/@v/v1.0.0.mod', SOURCES['example.com/greeter@v1.0.0/go.mod'])
  return { port, url, visits }
}

#!/usr/bin/env node
// CommonJS, since Node takes half as long again to start an ES module. Old versions of Node must get as far as the
// version check, so this file keeps to syntax that they can parse.
require('./node-version.cjs').requireSupportedNode()
try {
  process.cwd()
} catch {
  console.error('dscode: The current folder no longer exists. Change to one that does.')
  process.exit(1)
}
const { loadBundle } = require('./bundle.cjs')

// import() throws inside a cached script, so the bundle borrows this one.
loadBundle().main({ argv: process.argv.slice(2), importModule: specifier => import(specifier) })

#!/usr/bin/env node
// CommonJS, since Node takes half as long again to start an ES module. Old versions of Node must get as far as the
// version check, so this file keeps to syntax that they can parse.
require('./node-version.cjs').requireSupportedNode()
const { loadBundle } = require('./bundle.cjs')

// import() throws inside a cached script, so the bundle borrows this one.
loadBundle().main({ argv: process.argv.slice(2), importModule: specifier => import(specifier) })

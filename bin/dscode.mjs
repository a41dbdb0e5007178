#!/usr/bin/env node
// Old versions of Node must get as far as the version check, so this file keeps to syntax that they can parse.
import { requireSupportedNode } from './node-version.mjs'

requireSupportedNode()

const { createRequire } = process.getBuiltinModule('node:module')
const { loadBundle } = createRequire(import.meta.url)('./bundle.cjs')

// import() throws inside a cached script, so the bundle borrows this one.
loadBundle().main({ argv: process.argv.slice(2), importModule: specifier => import(specifier) })

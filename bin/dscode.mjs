#!/usr/bin/env node
// The same command, for whatever wants an ES module. Importing the file would first have it scanned for exports.
import { createRequire } from 'node:module'

createRequire(import.meta.url)('./dscode.cjs')

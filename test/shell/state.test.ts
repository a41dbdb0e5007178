import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { restoreScript, stateFrom } from '../../plugins/shell/state.ts'

const awkward = fc.constantFrom(...'"\'\\$`\n\r\t\x01\x1b\x7f é中😀!1', '\ndeclare -x B="c"\n')
const values = fc.array(fc.string({ unit: awkward }), { minLength: 40, maxLength: 40 })

test.for(['C', 'C.UTF-8'])('any value survives the trip through bash in the %s locale', locale => {
  const survives = (texts: string[]) => {
    const changes = new Map(texts.map((text, index) => [`V${index}`, text]))
    const input = `export -p; printf '\\0'\n${restoreScript({ cwd: '/', changes }, ':')}\nexport -p`
    const env = { PATH: process.env.PATH, LC_ALL: locale }
    const [inherited, exported] = execFileSync('bash', ['--norc'], { input, env }).toString('latin1').split('\0')
    expect(stateFrom({ cwd: '/', inherited, exported }).changes).toEqual(changes)
  }
  fc.assert(fc.property(values, survives), { numRuns: 10 })
})

test("older bash's listings are read too, without arrays and variables that have no value", () => {
  const exported = `declare -x A="1\\\n2"\ndeclare -x B="1\n\\"2\\""\nexport C="3"\ndeclare -ax D='([0]="x")'\ndeclare -x E\n`
  const { changes } = stateFrom({ cwd: '/', inherited: 'declare -x E="5"\n', exported })
  expect(Object.fromEntries(changes)).toEqual({ A: '1\n2', B: '1\n"2"', C: '3', E: null })
})

import { expect, test } from 'vitest'
import { fromClaudeRule } from '../../lib/claude-rules.ts'

test.each([
  ['Read(./.env)', ['read(/c/.env)']],
  ['Read(.env)', ['read(/c/**/.env)']],
  ['Read(secrets/**)', ['read(/c/**/secrets/**)']],
  ['Read(src/keys/**)', ['read(/c/src/keys/**)']],
  ['Read(//etc/hosts)', ['read(/etc/hosts)']],
  ['Grep(~/notes/*.md)', ['read(~/notes/*.md)']],
  ['Edit(/Finance (2024)/**)', ['write(/r/Finance \\(2024\\)/**)']],
  [' Bash(git push:*) ', ['bash(git push *)']],
  ['Bash(git\u00a0push:*)', ['bash(git push *)']],
  ['Bash(command:*)', ['bash(command *)']],
  ['Bash(*)', ['bash']],
  ['Edit', ['edit', 'write', 'apply_patch']],
  ['WebFetch(domain:*.example.com)', ['host(*.example.com)']],
  ['mcp__*', ['mcp__*']],
])('as a deny rule, %s is %j', (rule, rules) => {
  expect(fromClaudeRule(rule, { root: '/r', cwd: '/c', tightens: true })).toEqual({ rules })
})

test('an allow rule is read narrowly', () => {
  const allow = rule => fromClaudeRule(rule, { root: '/r' })
  expect(allow('Edit(src/**)')).toEqual({ rules: ['write(src/**)'] })
  expect(allow('WebFetch(domain:example.com)')).toEqual({ rules: ['web_fetch(example.com)'] })
  expect(allow('mcp__github__*')).toEqual({ rules: ['mcp__github__*'] })
  for (const rule of ['*', 'mcp__*']) expect(allow(rule)).toHaveProperty('unused')
})

test.each(['Read(!a)', 'Agent(Explore)', 'Bash(run_in_background:true)', 'Raed(.env)', 'Read(.env', 'NotebookEdit'])(
  '%s has no translation',
  rule => expect(fromClaudeRule(rule, { root: '/r', tightens: true })).toHaveProperty('unused'),
)

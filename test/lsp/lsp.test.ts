import { join } from 'node:path'
import { expect, test } from 'vitest'
import { requireSandbox, unattended } from '../sandbox/support.ts'
import { project } from '../support/project.ts'
import { edit, errorsIn, toolNames, withFake } from './support.ts'

test('the model gets the new error alone, and a crash costs a notice, not the edit', async context => {
  requireSandbox(context)
  const p = withFake()
  const steps = [edit('a.fake', 'fine', 'bad new'), edit('a.fake', 'bad new', 'crash')]
  const { run, outputs, notices } = await unattended(p, steps)
  expect(toolNames(run.model.requests[0])).toContain('lsp')
  expect(errorsIn(outputs[0])).toEqual(['a.fake:2'])
  expect(outputs[1]).toBe('Edited a.fake.\n[lsp: fake did not answer, so the change was not checked.]')
  expect(notices).toBe('The language server fake will start again when needed. It exited with code 3.')
  expect(p.read('a.fake')).toBe('bad old\ncrash\n')
})

test('doctor suggests the row when it finds a server', async () => {
  const p = project({ '.venv/bin/pyright-langserver': '' })
  expect((await p.run(['doctor'])).stdout).toMatch(/^ok +lsp +Found .*pyright.*id: lsp, disabled: false/m)
  p.write(join(p.home, 'config.yml'), '- { id: lsp, disabled: false }')
  expect((await p.run(['doctor'])).stdout).toMatch(/^ok +lsp +Language servers: .*pyright/m)
})

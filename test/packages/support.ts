import { Manager } from '../../plugins/packages/manage.ts'
import { project } from '../support/project.ts'

/** A plugin with one tool, which gives the value of an expression. */
export const toolPlugin = (name: string, expression: string, preamble = '') => `${preamble}
export default {
  needs: ['tools'],
  setup: ({ tools }, config) =>
    void tools.add({ name: '${name}', description: 'Test.', parameters: { type: 'object' }, effect: 'read', run: () => ${expression} }),
}`

/** A project with the service's own code beside it, for the steps that need no run of the command. */
export function managed(files: Record<string, string> = {}) {
  const p = project(files)
  const warnings: string[] = []
  const host = { home: p.home, warnings, warn: (text: string) => warnings.push(text) }
  const manager = new Manager(host, undefined)
  return {
    ...p,
    host,
    manager,
    add: async (path: string, options = {}) => manager.add({ source: `${p.cwd}/${path}`, ...options }),
  }
}

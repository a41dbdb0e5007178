import { join } from 'node:path'
import { calls, ROOT, says } from '../support/project.ts'

export const example = (name: string) => join(ROOT, 'examples', name)
export const EXAMPLES = ['release-questions', 'call-counter', 'find-todos']
export const PATCHES = EXAMPLES.flatMap(name => ['--patch', join(example(name), 'overlay.yml')])
export const FILES = { 'a.md': 'x\nTODO <b>a|b</b>\x1b[2J\nTODO see https://example.com/7\n' }
export const SCRIPT = [calls('plan_release', {}), calls('find_todos', { path: 'a.md' }), says('All planned.')]

/** What `plan_release` told the model. */
export const toldModel = model => model.requests[1].messages.findLast(({ role }) => role === 'tool').content

export const addNotes = place => place.run(['plugin', 'add', example('notes')])

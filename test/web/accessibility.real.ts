import axe from 'axe-core'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { calls, project, says } from '../support/project.ts'
import { completes } from '../support/service.ts'
import { openPage, textOf, WIDE } from './support.ts'

const ANSWER = [
  '### A heading\n\nSome **text**, `code` and [a link](https://a.test).\n\n> A quote\n\n- [x] done\n- [ ] to do',
  '| One | Two |\n|---|---|\n| 1 | 2 |',
  `\`\`\`js\n// A comment\nfunction wide(n = 1) { return "${'wide '.repeat(60)}" }\n\`\`\``,
].join('\n\n')
const QUESTION = { question: 'Which one?', options: [{ label: 'This', description: 'The first' }, { label: 'That' }] }

/** A step is a button's name, a path of the page, or a function. */
type Step = string | RegExp | (() => Promise<unknown>)

/** By all of axe's default rules. Only colours differ in the dark. */
async function findingsOn(page: Page) {
  if (!(await page.evaluate('globalThis.axe?.version'))) await page.evaluate(axe.source)
  const findings: string[] = []
  for (const [colorScheme, options] of [
    ['light', {}],
    ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
  ] as const) {
    await page.emulateMedia({ colorScheme })
    const all = JSON.stringify({ ...options, preload: false, resultTypes: ['violations'] })
    const violations = await page.evaluate<axe.Result[]>(`axe.run(${all}).then(({ violations }) => violations)`)
    for (const { id, nodes } of violations) {
      findings.push(...nodes.map(({ target, failureSummary }) => `${colorScheme}, ${id}, ${target}: ${failureSummary}`))
    }
  }
  return findings
}

test('axe-core finds nothing on any screen or dialog, in light or dark', { timeout: 400_000 }, async context => {
  const place = project({ 'a.txt': 'one\ntwo\n', '../hello.mjs': 'export default { setup() {} }' })
  const steps: ScriptStep[] = []
  const app = await openPage(context, place, { script: turn => steps.shift() ?? completes(turn) })
  const { page, composer, dialog, click, pick } = app

  const item = (name: string | RegExp) => () => pick(name)
  const fill = (values: Record<string, string>) => () => app.submit(values)
  const shows = (text: string) => () => textOf(page.locator('body')).toContain(text)
  const size = (width: number, height: number) => () => page.setViewportSize({ width, height })
  const say =
    (text: string, ...replies: ScriptStep[]) =>
    () => {
      steps.push(...replies)
      return app.say(text)
    }
  const menu = () => dialog.waitFor()
  const cancel = () => page.keyboard.press('Escape').then(() => dialog.waitFor({ state: 'detached' }))
  const edit = calls('edit', { path: 'a.txt', old_string: 'two', new_string: 'more\n'.repeat(40) })

  // Each screen is reached from the one before it.
  // biome-ignore format: one screen a line
  const screens: Record<string, Step[]> = {
    'Welcome': [shows('Welcome to dscode')],
    'Add a project': ['Add project', fill({ Folder: 'nowhere' }), shows('not a full path')],
    'Trust': [fill({ Folder: place.cwd }), shows('Trust this folder?')],
    'New session': ['Trust it', shows('What shall we do')],
    'Suggestions': [() => composer.fill('/'), shows('/rewind')],
    'Error': [say('/nothing'), shows('There is no command')],
    'Model picker': [/^Model/, menu],
    'Context picker': [cancel, /^Context cap/, menu],
    'Context form': [item('Another size'), shows('Cap the context')],
    'Access picker': [fill({ Tokens: '100k' }), shows('100K context'), /^Access/, menu],
    'Approval': [item(/^ask/), () => app.button('Access: ask').waitFor(), say('Change it', calls('read', { path: 'a.txt' }), edit), shows('Allow edit?'), say('Later', calls('ask_user', { questions: [QUESTION] })), shows('Steering')],
    'Question': ['Allow once', shows('The first')],
    'Transcript': [async () => steps.push(calls('read', { path: 'none' }), { reasoning: 'Hm.', ...says(ANSWER) }), 'Dismiss', shows('A quote')],
    'Verbose transcript': [/^Level of detail/, item('Verbose'), shows('Hm.')],
    'Changes': ['Changes', shows('1 file changed'), 'Comment on added line 2', () => page.locator('.comment textarea').waitFor()],
    'Put back': ['Put back a.txt', menu],
    'Session menu, with a filter': [cancel, 'Changes', 'Session actions', menu],
    'Rename': [item('Rename'), shows('Rename the session')],
    'Delete': [cancel, 'Session actions', item('Delete'), shows('gone for good')],
    'Rewind': [cancel, say('/rewind 1'), shows('Going back')],
    'Goal form': [cancel, 'Goal, plan and usage', 'Set a goal', menu],
    'Panel': [fill({ 'What must be true at the end': 'All is well' }), shows('Clear')],
    'Narrow session': ['Goal, plan and usage', size(380, 600)],
    'Drawer, in a short window': [size(640, 360), 'Show the sidebar'],
    'Projects': [size(WIDE.width, WIDE.height), '/', shows('Start a session')],
    'Theme menu': ['Theme', menu],
    'Search': [cancel, () => page.getByLabel('Search sessions').fill('giraffe'), shows('No session matches')],
    'Missing session': ['/sessions/none', shows('cannot be opened')],
    'Connections': ['/connections', shows('deepseek')],
    'Add a connection': ['Add connection', menu],
    'Edit a connection': [cancel, () => app.button('Edit').first().click(), menu],
    'Skills': [cancel, '/skills', shows('security-review')],
    'Read a skill': ['Actions for security-review', item('Read it'), () => dialog.locator('.markdown').waitFor()],
    'Import a skill': [cancel, 'Import', menu],
    'Add a plugin': [cancel, '/plugins', 'Add plugin', menu],
    'Plugins': [fill({ Source: `${place.root}/hello.mjs` }), () => app.button('Actions for hello').waitFor()],
    'Remove': ['Actions for hello', item('Remove'), shows('Remove hello?')],
    'Add an MCP server': [cancel, '/mcp', 'Add', menu],
    'MCP servers': [fill({ Name: 'disk', Command: 'true' }), () => app.button('Actions for disk').waitFor()],
    'Edit an MCP server': ['Actions for disk', item(/^Edit/), shows('sandbox')],
    'New automation': [cancel, '/automations', 'New automation', menu],
    'Automations': [fill({ Name: 'nightly', Prompt: 'Tidy up.', 'Cron expression': '0 3 1 1 *' }), shows('Run now')],
    'Runs': ['Run now', shows('Open session')],
    'Banner': [() => place.run(['web', '--stop']), () => page.locator('.banner').waitFor()],
    'Signed out': [() => place.run(['web', '--no-open', '--port', new URL(app.origin).port]), () => page.reload(), shows('Sign in to dscode')],
  }

  for (const [name, way] of Object.entries(screens)) {
    for (const step of way) {
      if (typeof step === 'function') await step()
      else if (typeof step === 'string' && step.startsWith('/')) await page.goto(`${app.origin}/#${step}`)
      else await click(step)
    }
    expect.soft(await findingsOn(page), name).toEqual([])
  }
})

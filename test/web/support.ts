import { execFileSync } from 'node:child_process'
import { type Browser, type BrowserContextOptions, chromium, type Locator } from 'playwright-core'
import { afterAll, expect, onTestFinished, type TestContext } from 'vitest'
import { endHostsAfterTest, PATIENCE } from '../support/hosts.ts'
import { requireProgram } from '../support/programs.ts'
import type { project, RunOptions } from '../support/project.ts'
import { startService } from '../support/service.ts'

type Project = ReturnType<typeof project>

let launching: Promise<Browser> | undefined
afterAll(async () => (await launching)?.close())

export async function newLink(place: Project, ...flags: string[]) {
  const run = await place.run(['web', '--no-open', '--json', ...flags])
  expect(run.stderr).toBe('')
  return JSON.parse(run.stdout) as { url: string; port: number }
}

/** The real service, and a signed-in page in Chromium. A script error or a request to another origin fails the test. */
export async function openPage(context: TestContext, place: Project, options: RunOptions & BrowserContextOptions = {}) {
  requireProgram(context, 'chromium')
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()
  launching ??= chromium.launch({ executablePath })
  const { script, env, ...browserOptions } = options
  endHostsAfterTest(place)
  const { model } = await startService(place, { script, env })
  const { url } = await newLink(place, '--port', '0')
  const { origin } = new URL(url)
  const browser = await (await launching).newContext({ reducedMotion: 'reduce', ...browserOptions })
  browser.setDefaultTimeout(PATIENCE.timeout)
  const faults: string[] = []
  browser.on('weberror', error => faults.push(String(error.error().stack)))
  browser.on('console', message => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()))
  browser.on('request', request => request.url().startsWith(`${origin}/`) || faults.push(request.url()))
  onTestFinished(async () => {
    await browser.close()
    expect(faults).toEqual([])
  })
  const page = await browser.newPage()
  await page.goto(url)

  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const composer = page.getByLabel('Message', { exact: true })
  return {
    page,
    model,
    origin,
    composer,
    button,
    transcript: page.getByLabel('Transcript'),
    dialog: page.getByRole('dialog'),
    click: (name: string | RegExp) => button(name).click(),
    pick: (name: string | RegExp) => page.getByRole('menuitem', { name }).first().click(),
    async say(text: string, key = 'Enter') {
      await composer.fill(text)
      await composer.press(key)
    },
    /** Fills the open form by its labels, and submits it. */
    async submit(values: Record<string, string>) {
      for (const [label, value] of Object.entries(values)) {
        const field = page.getByRole('dialog').getByLabel(label, { exact: true })
        await ((await field.evaluate(({ tagName }) => tagName === 'SELECT'))
          ? field.selectOption(value)
          : field.fill(value))
      }
      await page.locator('dialog [type=submit]').click()
    },
  }
}

export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join('\n'), PATIENCE)

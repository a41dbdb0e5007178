import { execFileSync } from 'node:child_process'
import { type BrowserContext, chromium, type Locator } from 'playwright-core'
import { afterAll, expect, onTestFinished, type TestContext } from 'vitest'
import { isRunning, PATIENCE } from '../support/hosts.ts'
import { requireProgram } from '../support/programs.ts'
import type { project, RunOptions } from '../support/project.ts'
import { startService } from '../support/service.ts'

type Project = ReturnType<typeof project>

let launching: Promise<BrowserContext> | undefined
afterAll(async () => (await launching)?.close())

/** With a temporary profile, since a private window cannot install an app. */
function launch() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()
  return chromium.launchPersistentContext('', { executablePath, reducedMotion: 'reduce' })
}

/** A Host still writes to the home after it has closed its socket, but not after it has given up its sessions. */
async function endHosts(place: Project) {
  const owners = () => place.query('SELECT DISTINCT owner FROM sessions WHERE owner IS NOT NULL')
  const pids = () =>
    owners()
      .map(({ owner }) => Number.parseInt(owner, 10))
      .filter(isRunning)
  for (const pid of pids()) process.kill(pid, 'SIGTERM')
  await expect.poll(pids).toEqual([])
}

export async function newLink(place: Project, ...flags: string[]) {
  const run = await place.run(['web', '--no-open', '--json', ...flags])
  expect(run.stderr).toBe('')
  return JSON.parse(run.stdout) as { url: string; port: number }
}

/** The real service, and a signed-in page in Chromium. A script error or a request to another origin fails the test. */
export async function openPage(context: TestContext, place: Project, options: RunOptions = {}) {
  requireProgram(context, 'chromium')
  launching ??= launch()
  const { model } = await startService(place, options)
  const { url } = await newLink(place, '--port', '0')
  const { origin } = new URL(url)
  const page = await (await launching).newPage()
  page.setDefaultTimeout(PATIENCE.timeout)
  const faults: string[] = []
  page.on('pageerror', error => faults.push(String(error.stack)))
  page.on('console', message => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()))
  page.on('request', request => request.url().startsWith(`${origin}/`) || faults.push(request.url()))
  onTestFinished(async () => {
    await page.context().setOffline(false)
    await page.close()
    await endHosts(place)
    expect(faults).toEqual([])
  })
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

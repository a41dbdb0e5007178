import { execFileSync } from 'node:child_process'
import { type BrowserContext, chromium, type Locator } from 'playwright-core'
import { afterAll, expect, onTestFinished, type TestContext } from 'vitest'
import { PATIENCE } from '../support/hosts.ts'
import { requireProgram } from '../support/programs.ts'
import type { project, RunOptions } from '../support/project.ts'
import { newLink } from '../support/service.ts'

type Project = ReturnType<typeof project>

let launching: Promise<BrowserContext> | undefined
afterAll(async () => (await launching)?.close())

/** The least that has room for the side panel. */
export const WIDE = { width: 1200, height: 600 }

/** Chromium would otherwise spend seconds on an emulated GPU, and on pages of its own that no test shows. */
const LEAN = [
  '--disable-gpu',
  '--disable-software-rasterizer',
  '--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,PaintHolding,OptimizationHints,MediaRouter,Translate,NetworkTimeServiceQuerying,AutofillServerCommunication',
]

/** With a temporary profile, since a private window cannot install an app. */
function launch() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()
  return chromium.launchPersistentContext('', { executablePath, args: LEAN, viewport: WIDE, reducedMotion: 'reduce' })
}

/** The real service, and a signed-in page in Chromium. A script error or a request to another origin fails the test. */
export async function openPage(context: TestContext, place: Project, options: RunOptions = {}) {
  requireProgram(context, 'chromium')
  launching ??= launch()
  const { url, model } = await newLink(place, ['--port', '0'], options)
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
    expect(faults).toEqual([])
  })
  await page.goto(url)

  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const composer = page.locator('[aria-label=Message]')
  const dialog = page.locator('dialog[open]')
  return {
    page,
    model,
    origin,
    composer,
    button,
    transcript: page.locator('[aria-label=Transcript]'),
    dialog,
    click: (name: string | RegExp) => button(name).click(),
    pick: (name: string | RegExp) => page.getByRole('menuitem', { name }).first().click(),
    async say(text: string, key = 'Enter') {
      await composer.fill(text)
      await composer.press(key)
    },
    /** Fills the open form by its labels, and submits it. */
    async submit(values: Record<string, string>) {
      for (const [label, value] of Object.entries(values)) {
        const field = dialog.getByLabel(label, { exact: true })
        await ((await field.evaluate(({ tagName }) => tagName === 'SELECT'))
          ? field.selectOption(value)
          : field.fill(value))
      }
      await page.locator('dialog [type=submit]').click()
    },
  }
}

/** Each look costs the browser a layout, so they are spaced out. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join('\n'), { interval: 60 })

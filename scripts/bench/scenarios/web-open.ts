import { spawnSync } from 'node:child_process'
import { fillerFlags } from '../long-session.ts'
import { median, timedRun } from '../measure.ts'
import type { Scenario } from '../scenario.ts'

const MESSAGES = 5000

export default {
  title: 'The web page, in Chromium',
  async run({ contestants, runs, seat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    const executablePath = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim()
    if (!dscode || !executablePath) return []
    const place = await seat(dscode)
    const command = (...args: string[]) => timedRun([...place.command, ...args], place)
    place.model.play([{ deltas: ['Done.'] }])
    await timedRun([...place.exec('Do the task.'), ...fillerFlags(place.home, MESSAGES)], place)
    const browser = await (await import('playwright-core')).chromium.launch({ executablePath })
    try {
      const page = await browser.newPage()
      await page.goto(JSON.parse((await command('web', '--no-open', '--port', '0', '--json')).stdout).url)
      await page
        .getByRole('link', { name: /Do the task/ })
        .first()
        .click()
      const samples: number[] = []
      for (let run = 0; run < runs; run++) {
        await page.reload()
        // From the start of a whole page load, with nothing cached, to the first frame that has the last message.
        const shown = `document.body.textContent.includes('Message ${MESSAGES}') && performance.now()`
        samples.push(Number(await (await page.waitForFunction(shown)).jsonValue()))
      }
      return [{ label: 'loading a session of 5,000 messages', unit: 'ms', values: { dscode: median(samples) } }]
    } finally {
      await browser.close()
      await command('service', 'stop')
    }
  },
} satisfies Scenario

import { inFreshClones } from '../large-repository.ts'
import { medians, type Row, type Scenario } from '../scenario.ts'
import { FIRST_RUN, perform } from '../workloads.ts'

export default {
  title: 'The first run of 20 steps',
  async run({ contestants: all, runs }) {
    const contestants = all.filter(({ name }) => name === 'dscode')
    const rows: Row[] = []
    for (const files of contestants.length > 0 ? [10_000, 100_000] : []) {
      const samples = await inFreshClones({ files, contestants, runs }, seat => perform(seat, FIRST_RUN))
      rows.push({
        label: `${files.toLocaleString('en')} files`,
        unit: 's',
        values: medians(samples, ({ ms }) => ms / 1000),
      })
    }
    return rows
  },
} satisfies Scenario

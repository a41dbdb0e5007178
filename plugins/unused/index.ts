import { definePlugin } from '../../host/plugin.ts'
import { shortPath } from '../../lib/paths.ts'
import { noConfig } from '../../lib/schema.ts'
import { firstFew } from '../../lib/words.ts'
import type { Unused } from './api.ts'

const migrations = [
  'CREATE TABLE unused_parts (file TEXT NOT NULL, part TEXT NOT NULL, PRIMARY KEY (file, part)) STRICT, WITHOUT ROWID',
]

export default definePlugin({
  needs: ['store'],
  provides: ['unused'],
  config: noConfig,
  setup({ host, store }) {
    const noted = new Map<string, Set<string>>()

    function isNews(file: string, part: string): boolean {
      return store.sql('INSERT OR IGNORE INTO unused_parts VALUES (?, ?)').run(file, part).changes > 0
    }

    const unused: Unused = {
      note({ file, parts }) {
        const fresh = parts.filter(part => !noted.get(file)?.has(part))
        if (fresh.length === 0) return
        // Not at the start, since most runs have nothing to note.
        if (noted.size === 0) store.migrate({ owner: 'unused', migrations })
        noted.set(file, new Set([...(noted.get(file) ?? []), ...fresh]))
        const news = fresh.filter(part => isNews(file, part))
        if (news.length === 0) return
        host.warn(
          `Not used from ${shortPath(file, host.workspace)}: ${firstFew(news, 10)}. "dscode doctor" lists these.`,
        )
      },
      recall(file) {
        store.migrate({ owner: 'unused', migrations })
        const rows = store.sql('SELECT part FROM unused_parts WHERE file = ?').all(file) as { part: string }[]
        return rows.map(({ part }) => part)
      },
      list: () => [...noted].map(([file, parts]) => ({ file, parts: [...parts] })),
    }
    return { unused }
  },
})

import { asList } from '../../lib/records.ts'
import type { Destination } from './dependencies.ts'
import type { Item } from './item.ts'
import { withoutKeys } from './keys.ts'

export type RuleList = 'allow' | 'ask' | 'deny'

/** One rule of the other agent's, which may take several of dscode's. */
export function ruleItem(
  { services: { config } }: Destination,
  { source, list, rules }: { source: string; list: RuleList; rules: string[] },
): Item {
  const key = { row: 'permissions', path: [list] }
  const { value, keys } = withoutKeys(rules, 'rule')
  return {
    id: `${list}:${value[0]}`,
    source,
    value,
    keys,
    needsKeys: true,
    notes: [],
    async state() {
      const saved = asList(await config.get(key))
      return rules.every(rule => saved.includes(rule)) ? 'present' : 'new'
    },
    copy: async () => config.set({ ...key, value: [...new Set([...asList(await config.get(key)), ...rules])] }),
  }
}

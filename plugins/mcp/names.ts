import { hashOf } from './catalog.ts'

const MAX_LENGTH = 64

export interface Named {
  server: string
  name: string
}

/**
 * Gives each its `mcp__SERVER__NAME`, in the characters and the length that every provider takes. One that is too long
 * or is taken ends in a hash. Rules ignore case, so names must differ by more than that.
 */
export function withPublicNames<Item extends Named>(items: Item[]): Map<string, Item> {
  const exact = ({ server, name }: Named): string => `mcp__${server}__${name}`
  const plain = (item: Named): string => exact(item).replace(/[^\w-]/g, '_')
  const rivals = new Map<string, Item[]>()
  for (const item of items) {
    const key = plain(item).toLowerCase()
    rivals.set(key, [...(rivals.get(key) ?? []), item])
  }
  const publicName = (item: Item): string => {
    const group = rivals.get(plain(item).toLowerCase()) ?? []
    const owner = group.length === 1 ? item : group.find(rival => exact(rival) === plain(rival))
    if (owner === item && plain(item).length <= MAX_LENGTH) return plain(item)
    const short = plain({ server: item.server.slice(0, 24), name: item.name }).slice(0, MAX_LENGTH - 9)
    return `${short}_${hashOf([item.server, item.name]).slice(0, 8)}`
  }
  return new Map(items.map(item => [publicName(item), item]))
}

// Pools of kept-alive connections. The Hosts of one process share them, and the last to stop closes them.

interface Pool {
  destroy(): unknown
}

const pools = new Map<string, Pool>()
let holders = 0

export function poolFor<Kind extends Pool>(key: string, create: () => Kind): Kind {
  const pool = pools.get(key) ?? create()
  pools.set(key, pool)
  return pool as Kind
}

/** For the set-up of a plugin that uses pools. Returns its clean-up. */
export function holdPools(): () => Promise<void> {
  holders++
  return async () => {
    if (--holders > 0) return
    const unused = [...pools.values()]
    pools.clear()
    await Promise.all(unused.map(pool => pool.destroy()))
  }
}

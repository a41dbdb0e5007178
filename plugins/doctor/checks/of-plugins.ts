import { declaringPlugins } from '../../../rows/declarations.ts'
import type { Check, Finding } from '../check.ts'

/** The one check that runs third-party code, and only if some plugin declares that it has checks. */
export const ofPlugins: Check = async ({ host, withUsersPlugins }) => {
  const ids = (await declaringPlugins(host.home)).filter(({ doctor }) => doctor).map(({ id }) => id)
  if (ids.length === 0) return []
  return withUsersPlugins(async other => {
    const unchecked = ids
      .filter(id => !other.isRunning(id))
      .map((id): Finding => {
        const why = other.warnings.find(warning => warning.includes(`"${id}"`)) ?? ''
        return {
          status: 'error',
          message: `"${id}" did not start. ${why}`.trim(),
          fix: 'Mend the plugin, or disable it.',
        }
      })
    return [...unchecked, ...(unchecked.length < ids.length ? await other.service('doctor').run() : [])]
  })
}

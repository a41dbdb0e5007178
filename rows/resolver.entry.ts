// A module hook that lets a plugin work wherever its file lies.
import type { ResolveHook } from 'node:module'
import { pathToFileURL } from 'node:url'

const LENT = /^(dscode\/(plugin|testing)|zod(\/.*)?)$/

export const resolve: ResolveHook = async (specifier, context, next) => {
  try {
    const resolved = await next(specifier, context)
    // Outside a package of type "module" tsx would make it CommonJS, whose imports never reach this hook.
    return /\.tsx?(\?|$)/.test(resolved.url) ? { ...resolved, format: 'module' } : resolved
  } catch (error) {
    if (!LENT.test(specifier)) throw error
    return next(specifier, { ...context, parentURL: pathToFileURL(__filename).href })
  }
}

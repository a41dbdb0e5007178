import { usageError } from '../../../lib/errors.ts'

const SCHEMES = ['https:', 'http:', 'ssh:', 'git:']
/** git's short form for SSH, `[USER@]HOST:PATH`. A host of one letter is a Windows drive. */
const SHORT_FORM = /^(?:[\w.][\w.-]*@)?(\w[\w.-]+|\[[\da-f:]+\]):(?!\/\/|:)([^@]+)$/i

/** The URL as it may travel in the queue, which is with no password or token. Throws if no worker could clone it. */
export function portableUrl(given: string): string {
  const hint = 'A worker clones it on another machine, so give a URL such as https://HOST/PATH or git@HOST:PATH.'
  const isOneWord = /^[^\s\p{C}]+$/u.test(given)
  if (isOneWord && SHORT_FORM.test(given) && !given.startsWith('file:')) return given
  const url = isOneWord && URL.canParse(given) ? new URL(given) : undefined
  // Spelled out, it names a folder that the workers have, such as a mirror.
  if (url && given.startsWith('file:///')) return url.href
  if (!url || !SCHEMES.includes(url.protocol) || !url.host || url.pathname.length < 2) {
    // What stands before an @ or after a ? may be a secret.
    const shown = given.replace(/[^/]*@|\?.*/gs, '')
    throw usageError(`"${shown.slice(0, 200)}" is not the URL of a repository.`, hint)
  }
  // Over HTTP, the user's name is often the token.
  const user = url.protocol === 'ssh:' && url.username ? `${url.username}@` : ''
  return `${url.protocol}//${user}${url.host}${url.pathname}`
}

/** The same for each way of reaching one repository, such as HTTPS and SSH. */
export function identityOf(url: string): string {
  const [, shortHost, shortPath] = SHORT_FORM.exec(url) ?? []
  const parsed = !shortHost && URL.canParse(url) ? new URL(url) : undefined
  const host = (parsed?.protocol === 'ssh:' ? parsed.hostname : parsed?.host) ?? shortHost ?? ''
  const path = (parsed?.pathname ?? shortPath ?? url).replace(/^\/+|(\.git)?\/*$/g, '')
  return `${host.toLowerCase()}/${path}`
}

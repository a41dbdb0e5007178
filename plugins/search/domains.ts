import type { SearchRequest } from './api.ts'

export type Domains = Pick<SearchRequest, 'allowedDomains' | 'blockedDomains'>

export function readDomains(args: { allowed_domains: string[]; blocked_domains: string[] }): Domains {
  return {
    allowedDomains: args.allowed_domains.map(plainDomain),
    blockedDomains: args.blocked_domains.map(plainDomain),
  }
}

/** As a host and any path, which is the form that servers take. */
function plainDomain(text: string): string {
  const address = `http://${text.trim().replace(/^(https?:\/\/)?(\*?\.)?/i, '')}`
  if (!URL.canParse(address) || /[*,\s]/.test(address)) {
    throw new Error(`${JSON.stringify(text)} is not a domain. Write each as example.com or example.com/docs.`)
  }
  return placeOf(new URL(address)).replace(/\/+$/, '')
}

function placeOf({ hostname, pathname }: URL): string {
  return hostname.replace(/\.$/, '') + pathname
}

export function isWanted(url: URL, { allowedDomains, blockedDomains }: Domains): boolean {
  const [host = '', ...path] = placeOf(url).split('/')
  const covers = (domain: string): boolean => {
    const [wantedHost, ...wantedPath] = domain.split('/')
    return `.${host}`.endsWith(`.${wantedHost}`) && wantedPath.every((step, index) => step === path[index])
  }
  return (allowedDomains.length === 0 || allowedDomains.some(covers)) && !blockedDomains.some(covers)
}

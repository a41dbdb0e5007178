import ipaddr from 'ipaddr.js'

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3')
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96')
/** Azure's platform endpoint lies in public space, but answers only from inside a machine. */
const AZURE_PLATFORM = '168.63.129.16'
/** Clouds hand out a machine's credentials here too, outside the link-local ranges. */
const METADATA = [AZURE_PLATFORM, '100.100.100.200', 'fd00:ec2::254']
/** Clash, Surge and sing-box answer every lookup from this range, and carry the connection to the name behind it. */
const VPN_RANGE = '198.18.0.0/15'
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|internal|home\.arpa)$/

/** Whether an IP address belongs to the public internet. Anything that is no address does not. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false
  const address = ipaddr.process(text)
  if (address.kind() === 'ipv4') return address.range() === 'unicast' && address.toString() !== AZURE_PLATFORM
  // An IPv6-only network reaches every IPv4 host this way, so the address inside decides.
  if (address.match(NAT64)) return isPublicAddress(address.toByteArray().slice(12).join('.'))
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6)
}

/** Whether an address could be a company's own server: public, private or this machine's, but never link-local. */
export function isMirrorAddress(text: string): boolean {
  if (isPublicAddress(text)) return true
  if (!ipaddr.isValid(text)) return false
  const address = ipaddr.process(text)
  const isPrivate = ['private', 'uniqueLocal', 'carrierGradeNat', 'loopback'].includes(address.range())
  return isPrivate && !METADATA.includes(address.toString())
}

/**
 * Which of the addresses that DNS gave for a host may be connected to. Undefined if the host must be refused.
 * `isMirror`: the user has allowed this host to be private.
 */
export function usableAddresses(
  host: string,
  addresses: string[],
  { isMirror = false }: { isMirror?: boolean } = {},
): string[] | undefined {
  // Such a VPN may add an IPv6 answer from a private range. The IPv4 one reaches the same name.
  const ofVpn = ipaddr.isValid(host) ? [] : addresses.filter(text => ipaddr.isValid(text) && isInRange(text, VPN_RANGE))
  if (ofVpn.length > 0) return ofVpn
  return addresses.every(isMirror ? isMirrorAddress : isPublicAddress) ? addresses : undefined
}

/** Whether a host from `hostOf` is private on its face, with no lookup: such an address, or a local name. */
export function isPrivateHost(host: string): boolean {
  return ipaddr.isValid(host) ? !isPublicAddress(host) : LOCAL_NAME.test(host)
}

/** The one spelling of a URL's host: lower case, ASCII, and without brackets or a final dot. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, '')
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80))
}

/** Whether a host from `hostOf` means this machine on its face. Servers often print `0.0.0.0` as their address. */
export function isOwnHost(host: string): boolean {
  if (!ipaddr.isValid(host)) return /(^|\.)localhost$/.test(host)
  const address = ipaddr.process(host)
  return address.range() === 'loopback' || address.toByteArray().every(byte => byte === 0)
}

/** Whether a `NO_PROXY` list covers a host: by `*`, by name or parent domain with an optional port, or by CIDR. */
export function isListed({ host, port }: { host: string; port: number }, list: string): boolean {
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .some(entry => {
      if (ipaddr.isValidCIDR(entry)) return ipaddr.isValid(host) && isInRange(host, entry)
      const name = entry.replace(/^\*?\.|[[\]]|\.$/g, '')
      return entry === '*' || [host, `${host}:${port}`].some(form => form === name || form.endsWith(`.${name}`))
    })
}

function isInRange(host: string, cidr: string): boolean {
  const address = ipaddr.parse(host)
  const range = ipaddr.parseCIDR(cidr)
  return address.kind() === range[0].kind() && address.match(range)
}

import { type Dispatcher, EnvHttpProxyAgent, request } from 'undici'
import { proxySetting } from '../../lib/address.ts'
import { messageOf } from '../../lib/errors.ts'
import { failure } from './failures.ts'
import type { Incoming, Outgoing } from './http.ts'

let dispatcher: Dispatcher | undefined

/** Sends through the proxy that the environment names, unless `NO_PROXY` covers the host. */
export function sendByProxy(url: URL, { method, ...outgoing }: Outgoing): Promise<Incoming> {
  dispatcher ??= createDispatcher()
  // The service has its own idle limit.
  return request(url, {
    ...outgoing,
    method: method as Dispatcher.HttpMethod,
    dispatcher,
    headersTimeout: 0,
    bodyTimeout: 0,
  }).catch(explainRefusal)
}

/** undici reports a refused tunnel as an abort, which the SDKs would call a timeout. */
function explainRefusal(error: unknown): never {
  const status = /^Proxy response \((\d+)\)/.exec(messageOf(error))?.[1]
  if (!status) throw error
  const message = `the proxy answered HTTP ${status}; check HTTPS_PROXY, HTTP_PROXY and NO_PROXY`
  throw failure(message, { retryable: Number(status) >= 500 })
}

function createDispatcher(): Dispatcher {
  const options = { httpProxy: proxyIn('HTTP_PROXY'), httpsProxy: proxyIn('HTTPS_PROXY') }
  // undici warns that this class is experimental, which is nothing that a user can act on.
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    return new EnvHttpProxyAgent(options)
  } finally {
    process.emitWarning = emitWarning
  }
}

function proxyIn(variable: string): string {
  const value = proxySetting(variable)
  const url = value && !value.includes('://') ? `http://${value}` : value
  if (!url || (/^https?:/i.test(url) && URL.canParse(url))) return url
  throw failure(`${variable} must be an http:// or https:// URL`, { retryable: false })
}

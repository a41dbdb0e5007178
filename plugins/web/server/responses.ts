import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import type { ServerResponse } from 'node:http'
import { extname, join } from 'node:path'
import { packageRoot } from '../../../lib/package-root.ts'

const ASSET = /^\/[\w-]+\.\w+$/
const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.webmanifest': 'application/manifest+json',
}

const SIGNED_OUT_STYLE =
  ':root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:28em;margin:28vh auto;padding:0 1.5em}'
const SIGNED_OUT_PAGE = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Sign in to dscode</title><style>${SIGNED_OUT_STYLE}</style><main><h1>Sign in to dscode</h1>
<p>Run <code>dscode web</code> in a terminal for a new link. Each link works once, and only for a short time.</p></main></html>`

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  `style-src 'self' 'sha256-${createHash('sha256').update(SIGNED_OUT_STYLE).digest('base64')}'`,
  "img-src 'self' data:",
  "connect-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
]
/** On every response. */
export const HEADERS = new Map([
  ['content-security-policy', POLICY.join('; ')],
  ['cache-control', 'no-store'],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
  ['x-dns-prefetch-control', 'off'],
])

export async function sendAsset(path: string, response: ServerResponse): Promise<void> {
  const type = ASSET.test(path) ? MEDIA_TYPES[extname(path)] : undefined
  const body = type && (await readFile(join(packageRoot, 'dist', 'web', path)).catch(() => undefined))
  if (body) response.writeHead(200, { 'content-type': type }).end(body)
  else refuse(response, 404, 'There is no such page.')
}

export function sendSignedOut(response: ServerResponse): void {
  response.writeHead(401, { 'content-type': MEDIA_TYPES['.html'] }).end(SIGNED_OUT_PAGE)
}

/** An empty page of our own, which goes on to `location` by itself. */
export function sendOnwards(response: ServerResponse, location: string): void {
  response.writeHead(200, { 'content-type': MEDIA_TYPES['.html'], refresh: `0; url=${location}` }).end()
}

export function refuse(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { error: { message } })
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

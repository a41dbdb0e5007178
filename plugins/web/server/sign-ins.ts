import { createHash, randomBytes } from 'node:crypto'

const secret = (): string => randomBytes(32).toString('base64url')
/** Secrets are looked up by their hash, so that the time a lookup takes tells nothing about them. */
const digest = (text: string): string => createHash('sha256').update(text).digest('base64')

/**
 * A browser sends its cookie to every port of 127.0.0.1, so any local server that the user visits learns it. So a
 * sign-in also has a key, which the page keeps in the storage of its own origin. Data and actions need both.
 */
export interface Credentials {
  cookie: string
  key: string
}

/** Who is signed in. It is kept in memory alone, so it ends with the listener. */
export class SignIns {
  readonly #links = new Map<string, { expiry: number; folder: string | undefined }>()
  /** The key of each cookie. */
  readonly #browsers = new Map<string, string>()

  /** `folder`: where the command was run. */
  newLink({ seconds, folder }: { seconds: number; folder: string | undefined }): string {
    const token = secret()
    this.#links.set(digest(token), { expiry: Date.now() + seconds * 1000, folder })
    return token
  }

  redeem(token: string): (Credentials & { folder: string | undefined }) | undefined {
    const link = this.#links.get(digest(token))
    this.#links.delete(digest(token))
    if (!link || link.expiry < Date.now()) return undefined
    const credentials = { cookie: secret(), key: secret() }
    this.#browsers.set(digest(credentials.cookie), digest(credentials.key))
    return { ...credentials, folder: link.folder }
  }

  knows(cookie: string): boolean {
    return this.#browsers.has(digest(cookie))
  }

  admits({ cookie, key }: Credentials): boolean {
    return this.#browsers.get(digest(cookie)) === digest(key)
  }
}

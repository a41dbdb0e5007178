/** What the service's `web.open` gives. */
export interface SignInLink {
  /** Works once, for `expiresInSeconds`. */
  url: string
  port: number
  expiresInSeconds: number
}

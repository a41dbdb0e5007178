/** A bridge that is listening. */
export interface BridgeAddress {
  /** The base URL of its Responses API, which ends in `/v1`. */
  url: string
  connection: string
}

/** Serves the Responses API on loopback, for other programs. */
export interface Bridge {
  /** Where `dscode bridge` and the service listen, by this row's config. */
  readonly defaultUrl: string
  /** The bearer token of every bridge of this home. It is made on first use. */
  token(): Promise<string>
  /** A shared bridge of this home that serves the connection, or else one that lasts as long as this Host. */
  reach(options: { connection: string }): Promise<BridgeAddress & { shared: boolean }>
}

declare module '../../host/api.ts' {
  interface Services {
    bridge: Bridge
  }
}

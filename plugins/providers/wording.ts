import { withCommas } from '../../lib/words.ts'
import type { ConnectionSummary, ListedModel } from './api.ts'

export function describeModel({ contextWindow, images, price }: ListedModel): string {
  const isPriced = price?.input !== undefined && price.output !== undefined
  return [
    contextWindow ? `${withCommas(contextWindow)} tokens` : 'window unknown',
    isPriced ? `$${price.input} in, $${price.output} out per million` : 'price unknown',
    ...(images ? ['images'] : []),
  ].join(' · ')
}

export function describeKey({ key, keyVariable }: ConnectionSummary): string {
  return {
    stored: 'key in credentials.json',
    keychain: 'key in the keychain',
    environment: `key in ${keyVariable}`,
    'not-needed': 'no key',
    missing: `key missing (${keyVariable})`,
  }[key]
}

/** The older version and key header, not the SDK's own: they are what compatible servers know, and Anthropic keeps them. */
export function anthropicHeaders(apiKey: string | undefined): Record<string, string> {
  return { 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) }
}

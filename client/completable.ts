// The words that a composer completes, each as it ends at the caret.

export const COMMAND = /^\/[^\s/]*$/
// Chinese and Japanese are written without spaces, so a sign may follow any character outside ASCII.
export const FILE = /(?<![!-'*-~])@(?:"[^"]*|[^\s"@]*)$/
export const MENTION = /(?<![!-'*-~])\$[\w:-]*$/

export function wordForFile(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`
}

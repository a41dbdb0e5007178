/** Whether a front end runs the text as a slash command. One that begins with a path, such as /etc/hosts, is a message. */
export function isCommandLine(text: string): boolean {
  return /^\/[^\s/]+(\s|$)/.test(text)
}

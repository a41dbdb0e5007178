/** What follows the `@` of `@server:uri`, which names a resource of an MCP server. Every URI has a scheme. */
export const RESOURCE_NAME = /^([^:]+):([a-z][a-z\d+.-]*:.+)$/i

/** From here on the message is attached text, which may be anyone's. */
const ATTACHMENT = /^<(?:stdin|untrusted)[\w-]*[ >]/m
const CODE = /```[\s\S]*?(?:```|$)|`[^`\n]*`/g
const MENTION = /(?<![!-'*-~])@(?:"([^"\n]+)"|([^\s"，。；：！？、）]{1,4000}))/g

/** Each resource that a message names outside code and attached text, with its place. */
export function resourceMentionsIn(message: string): { name: string; index: number }[] {
  const [own = ''] = message.split(ATTACHMENT, 1)
  return [...own.replace(CODE, code => ' '.repeat(code.length)).matchAll(MENTION)]
    .map(({ 1: quoted, 2: bare = '', index }) => ({ name: quoted ?? bare.replace(/[.,;:!?)']+$/, ''), index }))
    .filter(({ name }) => RESOURCE_NAME.test(name))
}

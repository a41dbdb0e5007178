const SECRET_ANYWHERE = /SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY|TOKENS?(?![A-Z])/i
const SECRET_WORD = /(^|[_-])(KEYS?|PASS|AUTH|AUTHORIZATION|CREDS|PAT|JWT|COOKIES?|DSN|WEBHOOK)([_-]|\d*$)|_PWD$/i
/** These only look the part, and git or ssh fail without them. */
const HARMLESS = /^(SSH_AUTH_SOCK|GIT_CONFIG_KEY_\d+|(https?|all)_proxy)$/i
const PASSWORD_IN_URL = /^[\w+.:-]{1,40}:\/\/[^\s/:@]*:[^\s/@]+@/

export function looksSecret({ name, value }: { name: string; value: string }): boolean {
  if (HARMLESS.test(name)) return false
  return SECRET_ANYWHERE.test(name) || SECRET_WORD.test(name) || PASSWORD_IN_URL.test(value)
}

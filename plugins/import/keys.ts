// Finds keys by the name beside them or by their form. In doubt it is a key, which costs only a question.

const SECRET_NAME =
  /SECRET|PASSWORD|PASSWD|CREDENTIALS?$|(API|ACCESS|PRIVATE)[_-]?KEY|TOKEN(?![A-Z])|(^|[_-])(KEY|PAT|PASS|PWD|SIG|AUTH|AUTHORIZATION|COOKIE)$/i
const NAMES_A_PLACE = /([_-](FILE|PATH|DIR|URL|VAR|NAME)|ENV)$/i
const NO_SECRET = /^(|\*|true|false|none|[01]|\$\w+|\$\{[\w:]+(:-)?\}|[~.]?\/[a-z]\S*)$/
const SCHEME = /^(?:Bearer|Basic|Token) +/i

const ASSIGNED = /(?<![\w-])([\w-]+)(["']?(?:=|: *)["']?(?:(?:Bearer|Basic|Token) +)?)(?=([^\s"'&;)]+))/gi
const AFTER_FLAG = /(?<![\w-])(--[\w-]+)( +["']?)(?=([^\s"'-][^\s"')]*))/g
/** Programs that take a password after a short flag, which to others means something else. */
const PASSWORD_FLAGS = [
  ['mysql\\w*|mariadb[\\w-]*', '-p'],
  ['sshpass|mongo\\w*|(?:docker|podman) login', '-p *'],
  ['redis-cli', '-a +'],
  ['curl', `(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =])["']?[^\\s:]*:`],
].map(([program, flag]) => new RegExp(`\\b(?:${program})\\b[^|;&]{0,500}? ${flag}("[^"]+"|'[^']+'|[^\\s"')]+)`, 'g'))
const BY_FORM = [
  /(?<=:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/g,
  /(?<=\bBearer +)[^\s"')]+/g,
  /\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza)[\w-]{12,}/g,
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g,
]

function isSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) && !NAMES_A_PLACE.test(name) && !NO_SECRET.test(value)
}

/** The keys in a text. `name` is that of its variable, header or flag. */
function keysIn(text: string, name: string): string[] {
  const whole = text.replace(SCHEME, '')
  if (isSecret(name, whole)) return [whole]
  const named = [ASSIGNED, AFTER_FLAG]
    .flatMap(form => [...text.matchAll(form)])
    .flatMap(([, label = '', , value = '']) => (isSecret(label, value) ? value : []))
  const passwords = PASSWORD_FLAGS.flatMap(form => [...text.matchAll(form)].map(([, password = '']) => password))
  const random = (text.match(/[\w-]{24,}=*/g) ?? []).filter(looksRandom)
  return [...named, ...passwords, ...BY_FORM.flatMap(form => text.match(form) ?? []), ...random].filter(
    key => !NO_SECRET.test(key),
  )
}

function looksRandom(word: string): boolean {
  return word.split(/[_-]/).some(run => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run))
}

/** A copy of the value with `${VARIABLE}` in the place of each key. `owner` begins the variables' names. */
export function withoutKeys<Value>(value: Value, owner: string): { value: Value; keys: string[] } {
  const variables = new Map<string, string>()

  function variableFor(key: string, name: string): string {
    // Two servers may each have an API_KEY, and must not get each other's.
    const own = `${owner}_${/^(|-.*|url|command|authorization)$/i.test(name) ? 'TOKEN' : name}`
    const base = process.env[name] === key ? name : spelledAsVariable(own)
    const isTaken = [...variables.values()].includes(base)
    if (!variables.has(key)) variables.set(key, isTaken ? `${base}_${variables.size + 1}` : base)
    return `\${${variables.get(key)}}`
  }

  function replaced(text: string, name: string): string {
    const keys = keysIn(text, name).sort((a, b) => b.length - a.length)
    if (keys.length === 0) return text
    const any = new RegExp(keys.map(key => key.replace(/\W/g, '\\$&')).join('|'), 'g')
    return text.replace(any, key => variableFor(key, name))
  }

  const json = JSON.stringify(value, function (this: unknown, name, part: unknown) {
    const before = Array.isArray(this) ? String(this[Number(name) - 1]) : undefined
    const label = before === undefined ? name : /^--(?!no-)[\w-]+$/.test(before) ? before : ''
    if (typeof part === 'number' && isSecret(label, String(part))) return variableFor(String(part), label)
    return typeof part === 'string' ? replaced(part, before && part.startsWith('-') ? '' : label) : part
  })
  return { value: JSON.parse(json), keys: [...variables.values()] }
}

function spelledAsVariable(name: string): string {
  const words = name.toUpperCase().match(/[A-Z\d]+/g) ?? []
  return [...new Set(words)].join('_').replace(/^\d/, '_$&')
}

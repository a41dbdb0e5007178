import { matchGlobs } from '../../lib/glob.ts'
import { isInside } from '../../lib/real-path.ts'
import { rootOf } from '../../lib/root-session.ts'
import type { Session } from '../sessions/api.ts'
import type { AddedRule } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { absoluteGlobs, splitGlob } from './globs.ts'
import { mayMatch, type PartlyKnown } from './may-match.ts'
import { FAMILIES, namesTool, parseRule, plainHost, type Rule, wildcard } from './rule.ts'

type PatternRule = Rule & { pattern: string }

interface Scope {
  /** The tool's name, and that of the alias that it was called by. */
  names: string[]
  /** Where relative patterns start. */
  root: string
  /** Whether a pattern that starts at this path also covers where the path leads. */
  followsLinks(path: string): boolean
}

/** Allow, ask or deny rules, as they bear on one tool's call. */
export class Rulebook {
  readonly #rules: Rule[]
  readonly #names: string[]
  readonly #root: string
  readonly #followsLinks: (path: string) => boolean
  readonly #globs = new Map<string, (path: string) => boolean>()

  constructor(rules: (string | AddedRule)[], { names, root, followsLinks }: Scope) {
    this.#followsLinks = followsLinks
    this.#rules = rules.map(given =>
      typeof given === 'string' ? parseRule(given) : { ...parseRule(given.rule), text: given.label, isAdded: true },
    )
    this.#names = names
    this.#root = root
  }

  get isEmpty(): boolean {
    return this.#rules.length === 0
  }

  /** A rule with no pattern, for the whole tool. */
  forTool(): Rule | undefined {
    return this.#rules.find(rule => (rule.pattern ?? '*') === '*' && this.#isNamedBy(rule))
  }

  forPath(use: 'read' | 'write', path: string): PatternRule[] {
    return this.#withPattern(FAMILIES[use], !this.#names.includes('bash')).filter(rule => {
      const isMatch = this.#globs.get(rule.pattern) ?? this.#compile(rule)
      this.#globs.set(rule.pattern, isMatch)
      return isMatch(path)
    })
  }

  fixedStartOf({ pattern }: PatternRule): string {
    return splitGlob(pattern, this.#root).start
  }

  /** The deepest place that a rule spells out on the way to a path that it matches. `AGENTS.md` is so at any depth. */
  placeNamedBy(rule: PatternRule, path: string): string {
    const { start, rest } = splitGlob(rule.pattern, this.#root)
    const name = rest[0] === '**' ? rest[1] : undefined
    const at = name === undefined ? -1 : `${path}/`.indexOf(`/${name}/`, start.length)
    return name === undefined || at === -1 ? start : path.slice(0, at + 1 + name.length)
  }

  /** A rule with no pattern for something that is not a tool, such as `escalate`. */
  named(name: string): Rule | undefined {
    return this.#rules.find(({ tool, pattern }) => tool === name && pattern === undefined)
  }

  forCommand(text: string, families: string[]): Rule | undefined {
    return this.#commandRules(families).find(
      ({ pattern }) => wildcard(pattern, text) || (pattern.endsWith(' *') && wildcard(pattern.slice(0, -2), text)),
    )
  }

  /** A rule that a command could match, if only part of it is known. */
  forPartlyKnown(command: PartlyKnown, families: string[]): Rule | undefined {
    return this.#commandRules(families).find(({ pattern, isAdded }) => {
      // Another agent's `*DROP TABLE*` was written for a command's text, and would stop every command with a variable.
      if (isAdded && pattern.startsWith('*')) return false
      return mayMatch(pattern, command)
    })
  }

  forHost(host: string, url?: string): Rule | undefined {
    return this.#withPattern(['host'], true).find(({ pattern }) => {
      if (!pattern.includes('/')) return wildcard(plainHost(pattern.replace(/^domain:/, '')), plainHost(host))
      return url !== undefined && matchesUrl(pattern, new URL(url))
    })
  }

  #isNamedBy(rule: Rule): boolean {
    return this.#names.some(name => namesTool(rule, name))
  }

  #compile(rule: PatternRule): (path: string) => boolean {
    const globs = absoluteGlobs(rule.pattern, this.#root)
    return globMatcher(this.#followsLinks(this.fixedStartOf(rule)) ? globs : globs.slice(0, 1))
  }

  #commandRules(families: string[]): PatternRule[] {
    const rules = this.#withPattern(families, families.includes('bash'))
    // `git status:*` is how users of other agents write a prefix.
    return rules.map(rule => ({ ...rule, pattern: rule.pattern.replace(/:\*$/, ' *') }))
  }

  #withPattern(families: string[], orOwnName: boolean): PatternRule[] {
    return this.#rules.filter(
      (rule): rule is PatternRule =>
        rule.pattern !== undefined && (families.includes(rule.tool) || (orOwnName && this.#isNamedBy(rule))),
    )
  }
}

export function rulebooks(
  { rights, grants, permissions }: Dependencies,
  {
    session,
    tool,
    alias,
    withoutProjects,
  }: { session: Session; tool: string; alias?: string; withoutProjects?: boolean },
): Record<'allow' | 'ask' | 'deny', Rulebook> {
  const hosts = [...rights.list('allowHosts', session), ...rights.list('allowPrivateHosts', session)].map(
    host => `host(${host})`,
  )
  const allowed = permissions.hooks.allow.call([...rights.list('allow', session), ...hosts], session)
  const scope = { names: alias ? [tool, alias] : [tool], root: session.cwd }
  // The model can make links where it can write, and must not stretch an allow rule with one.
  const reach = [session.cwd, rootOf(session).cwd, ...rights.list('addDirs', session)]
  const isBeyondReach = (path: string): boolean => !reach.some(root => isInside(root, path))
  function tightening(list: AddedRule['list']): Rulebook {
    const added = rights.addedRules(list, session).filter(({ isProjects }) => !(isProjects && withoutProjects))
    return new Rulebook([...rights.ownRules(list, session), ...added], { ...scope, followsLinks: () => true })
  }
  return {
    allow: new Rulebook([...allowed, ...grants.all(session)], { ...scope, followsLinks: isBeyondReach }),
    ask: tightening('ask'),
    deny: tightening('deny'),
  }
}

/** A glob that matches a folder covers all that is in it. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  return matchGlobs(
    globs.flatMap(glob => [glob, `${glob}/**`]),
    { dot: true, posix: true, flags: process.platform === 'darwin' ? 'is' : 's' },
  )
}

/** The origin is matched by itself, so that a star in it cannot reach into another site's path. */
function matchesUrl(pattern: string, url: URL): boolean {
  const [, scheme = '*', host = '', rest] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(pattern) ?? []
  const isSameSite = wildcard(`${scheme}:`, url.protocol) && wildcard(host.toLowerCase(), url.host.replace(/\.$/, ''))
  return isSameSite && wildcard(rest || '*', url.pathname + url.search)
}

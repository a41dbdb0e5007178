import { dirname } from 'node:path'
import { instructionsHiddenFrom } from '../../kit/hidden.ts'
import { DscodeError } from '../../lib/errors.ts'
import { unusedByFolder } from '../../lib/unused-parts.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { discover, findSkill } from './discover.ts'
import type { Skill } from './skill.ts'
import { catalogue } from './wording.ts'

export const ACTOR = 'plugin:skills'

interface LastRead {
  skills: Skill[]
  /** Undefined if the model has no skill to load. */
  catalogue: string | undefined
  /** What the user has been told. */
  notices: string[]
}

/** The skills of each open session, as they were when last read. */
export class SessionSkills {
  readonly #deps: Dependencies
  readonly #permissions: Permissions | undefined
  readonly #lastRead = new WeakMap<Session, LastRead>()

  constructor(deps: Dependencies, permissions: Permissions | undefined) {
    this.#deps = deps
    this.#permissions = permissions
  }

  all(session: Session): Skill[] {
    return this.#lastRead.get(session)?.skills ?? []
  }

  enabled(session: Session): Skill[] {
    return this.all(session).filter(({ state }) => state === 'enabled')
  }

  catalogue(session: Session): string | undefined {
    return this.#lastRead.get(session)?.catalogue
  }

  async reload(session: Session): Promise<void> {
    const hides = instructionsHiddenFrom(session, this.#permissions)
    const skills = await discover(this.#deps, { workspace: this.#deps.host.workspace, hides })
    const offered = skills.filter(({ state, forModel }) => state === 'enabled' && forModel)
    const { text, isCut } = catalogue(offered)
    const notices = noticesOf(skills, isCut)
    const told = this.#lastRead.get(session)?.notices ?? []
    this.#lastRead.set(session, { skills, notices, catalogue: offered.length > 0 ? text : undefined })
    if (session.parent) return
    for (const unused of unusedByFolder(
      this.enabled(session).map(({ folder, unused }) => ({ folder: dirname(folder), unused })),
    ))
      this.#deps.unused?.note(unused)
    for (const text of notices) if (!told.includes(text)) session.notify({ text, actor: ACTOR })
  }
}

function noticesOf(skills: Skill[], isCut: boolean): string[] {
  const broken = skills.filter(({ state }) => state === 'broken')
  const notices = broken.map(({ name, problem }) => `Skipped the skill "${name}": ${problem}`)
  if (skills.some(({ state }) => state === 'untrusted')) {
    notices.push("This folder's skills stay off, since it is not trusted (--trust).")
  }
  if (isCut) {
    notices.push('There are so many skills that the model sees a shortened list. Disable those you do not use.')
  }
  return notices
}

/** Throws, saying why, unless the skill can be loaded. */
export function usableSkill(skills: Skill[], { id, by }: { id: string; by: 'user' | 'model' }): Skill {
  const skill = findSkill(skills, { id })
  const isAllowed = by === 'user' ? skill.forUser : skill.forModel
  const reserved = isAllowed ? undefined : `is for the ${by === 'user' ? 'model' : 'user'} alone to load.`
  const obstacle = {
    enabled: reserved,
    // A plugin's skill can still be reached by its full name.
    shadowed: reserved,
    disabled: `is disabled. Run "dscode skill enable ${skill.name}".`,
    untrusted: 'belongs to this folder, which is not trusted. If you trust what is in it, add --trust.',
    broken: `is broken: ${skill.problem}`,
  }[skill.state]
  if (obstacle) throw new DscodeError('SKILL_UNAVAILABLE', { message: `The skill "${skill.name}" ${obstacle}` })
  return skill
}

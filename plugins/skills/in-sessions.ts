import { textOf } from '../../kit/content.ts'
import { messageOf } from '../../lib/errors.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Agent } from '../agent/api.ts'
import type { Commands } from '../commands/api.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { Dependencies } from './dependencies.ts'
import { discover, namesOf } from './discover.ts'
import type { Mentioned } from './mentions.ts'
import { ACTOR, SessionSkills, usableSkill } from './session-skills.ts'
import { rendered } from './wording.ts'

const TOOL = 'skill'
const NONE_LEFT = '<skills>\nThere are no skills any more.\n</skills>'

interface Services {
  agent: Agent
  tools: Tools
  commands?: Commands
  permissions?: Permissions
}

/** All that skills do where an agent runs. */
export function offerToSessions(deps: Dependencies, { agent, tools, commands, permissions }: Services): void {
  const sessionSkills = new SessionSkills(deps, permissions)
  agent.hooks.open.tapPromise('skills', session => sessionSkills.reload(session))
  agent.hooks.turnStart.tapPromise('skills', ({ session }) => sessionSkills.reload(session))
  offerToModel(sessionSkills, { agent, tools })
  loadOnRequest(sessionSkills, agent)

  agent.hooks.configure.tapPromise('skills', async ({ changes }) => {
    if (!changes.skills) return
    const skills = await discover(deps, { workspace: deps.host.workspace })
    changes.skills = [changes.skills].flat().map(String)
    for (const id of changes.skills) usableSkill(skills, { id, by: 'user' })
  })

  // A project's skills lie in the workspace already, and naming one here could uncover a hidden folder around it.
  permissions?.hooks.paths.tap('skills', (policy, session) => {
    const outside = session ? sessionSkills.all(session).filter(({ scope }) => scope !== 'project') : []
    const usable = outside.filter(({ state }) => state === 'enabled' || state === 'shadowed')
    const folders = usable.map(({ realFolder, pluginFiles }) => pluginFiles?.root ?? realFolder)
    const home = folders.length > 0 ? userHome() : ''
    return { ...policy, readable: [...policy.readable, ...folders.filter(folder => !isInside(folder, home))] }
  })

  commands?.add({
    name: 'skill',
    description: 'Load a skill for your next message',
    usage: '[NAME [MESSAGE]]',
    run: async context => (await import('./slash.ts')).runSkill({ agent, sessionSkills }, context),
  })
  commands?.addSource?.(async session => (await import('./slash.ts')).asCommands(sessionSkills, session))
  commands?.addMentions(async session => {
    await sessionSkills.reload(session)
    const skills = sessionSkills.enabled(session).filter(({ forUser }) => forUser)
    return skills.map(({ name, description }) => ({ word: `$${name}`, description }))
  })
}

function offerToModel(sessionSkills: SessionSkills, { agent, tools }: Services): void {
  const wasOffered = new WeakSet<Session>()
  tools.add<{ name: string; args?: string }>({
    name: TOOL,
    description: "Load a listed skill's instructions.",
    parameters: {
      type: 'object',
      properties: { name: { type: 'string' }, args: { type: 'string' } },
      required: ['name'],
    },
    synonyms: { skill: 'name', skill_name: 'name' },
    unlisted: ['args'],
    refusesUnknown: true,
    describe: ({ name }) => ({ effect: 'read', summary: name }),
    run: ({ name, args }, { session, cwd }) =>
      rendered(usableSkill(sessionSkills.all(session), { id: name, by: 'model' }), { args, cwd }),
  })
  tools.hooks.offer.tap('skills', (offered, session) =>
    sessionSkills.catalogue(session) ? offered : offered.filter(({ name }) => name !== TOOL),
  )
  agent.addContext({
    topic: 'skills',
    render(session) {
      if (!tools.list(session).some(({ name }) => name === TOOL)) return wasOffered.has(session) ? NONE_LEFT : undefined
      wasOffered.add(session)
      return sessionSkills.catalogue(session)
    },
  })
}

/** The skills that the user names go ahead of the message, under one topic, so that compaction keeps the latest. */
function loadOnRequest(sessionSkills: SessionSkills, agent: Agent): void {
  async function load(session: Session, text: string, actor: Actor): Promise<void> {
    const skills = sessionSkills.all(session)
    const chosen = (session.settings.skills ?? []).map((name): Mentioned => ({ name }))
    if (chosen.length > 0) session.configure({ changes: { skills: null }, actor: ACTOR })
    // A sub-agent's report or a piped prompt may be anyone's words, and must not load what is for the user alone.
    const mayName = text.includes('$') && !session.parent && /^(user|automation)\b(?!:stdin$)/.test(actor)
    const mentioned = mayName ? (await import('./mentions.ts')).mentionsIn(text, skills.flatMap(namesOf)) : []
    const wanted = new Map(
      [...chosen, ...mentioned].map(({ name, args }) => [usableSkill(skills, { id: name, by: 'user' }), args]),
    )
    if (wanted.size === 0) return
    const bodies = [...wanted].map(([skill, args]) => rendered(skill, { args: args ?? text, cwd: session.cwd }))
    const message = ['The user loaded these skills. Follow them for this one request.', ...bodies].join('\n\n')
    agent.tell({ session, topic: 'skill', text: message, actor: ACTOR })
    const names = [...wanted.keys()].map(({ name }) => name).join(', ')
    session.notify({ text: `Loaded the skill${wanted.size > 1 ? 's' : ''} ${names}.`, actor: ACTOR })
  }

  // Early, so that only the user's own words are searched, and not what other taps add to them.
  agent.hooks.message.tapPromise({ name: 'skills', stage: STAGE.readOwnWords }, async (content, turn, actor) => {
    try {
      await load(turn.session, textOf(content), actor)
    } catch (error) {
      turn.end({ reason: 'error', message: messageOf(error) })
    }
    return content
  })
}

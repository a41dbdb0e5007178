import { oneLine } from '../../lib/terminal-text.ts'
import type { Agent } from '../agent/api.ts'
import type { CommandContext, CommandResult, SlashCommand } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import { namesOf } from './discover.ts'
import { type SessionSkills, usableSkill } from './session-skills.ts'

export async function runSkill(
  { agent, sessionSkills }: { agent: Agent; sessionSkills: SessionSkills },
  { session, args }: CommandContext,
): Promise<CommandResult> {
  await sessionSkills.reload(session)
  const waiting = session.settings.skills ?? []
  const [id = ''] = args.split(/\s/, 1)
  if (!id) {
    const skills = sessionSkills.enabled(session).filter(({ forUser }) => forUser)
    if (skills.length === 0) return { text: 'There are no skills. Add one with "dscode skill import PATH".' }
    const choices = skills.map(({ name, description }) => ({
      label: name,
      description,
      line: `/skill ${name}`,
      current: waiting.includes(name),
    }))
    return { text: 'Choose a skill for your next message.', choices }
  }

  const skill = usableSkill(sessionSkills.all(session), { id, by: 'user' })
  const name = (skill.state === 'shadowed' && namesOf(skill).at(-1)) || skill.name
  const message = args.slice(id.length).trim()
  if (message) return { send: `$${name} ${message}` }
  await agent.configure({ session, changes: { skills: [...new Set([...waiting, name])] }, actor: 'user' })
  return { text: `The skill ${name} will be loaded with your next message.` }
}

/** `/NAME ARGUMENTS`, as Claude Code's users call a skill. A plugin's skill also answers to its full name. */
export async function asCommands(sessionSkills: SessionSkills, session: Session): Promise<SlashCommand[]> {
  await sessionSkills.reload(session)
  return sessionSkills.all(session).flatMap(skill => {
    if (!skill.forUser || !['enabled', 'shadowed'].includes(skill.state)) return []
    const names = namesOf(skill).filter(name => skill.state === 'enabled' || name !== skill.name)
    return names.map(
      (name): SlashCommand => ({
        name,
        description: oneLine(skill.description, 200),
        isFallback: true,
        run: ({ args }) => ({ send: `$${name} ${args}`.trim() }),
      }),
    )
  })
}

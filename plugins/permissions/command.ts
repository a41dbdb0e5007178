import { resolve } from 'node:path'
import { DscodeError, usageError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import { droppedPath, expandHome } from '../../lib/paths.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import type { Agent } from '../agent/api.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { FULL_ACCESS, isPreset, MEANINGS, PRESETS } from './presets.ts'

/** `/permissions [PRESET | grants | revoke RULE]` */
export async function runCommand(
  deps: Dependencies & { agent: Agent },
  { session, args }: CommandContext,
): Promise<CommandResult> {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(args) ?? []
  if (!word) return overview(deps, session)
  if (word === 'grants') return listGrants(deps, session)
  if (word === 'revoke') {
    if (deps.grants.revoke(rest, session)) return { text: `Revoked ${rest}` }
    throw new DscodeError('GRANT_UNKNOWN', {
      message: `There is no grant "${rest}".`,
      hint: 'See /permissions grants.',
    })
  }
  const permission = word === 'full-access' ? FULL_ACCESS : word
  if (!isPreset(permission)) {
    const hint = `Choose one of ${PRESETS.join(', ')}; or grants, or revoke RULE.`
    throw usageError(`There is no preset "${word}".`, hint)
  }
  if (permission === FULL_ACCESS && rest !== 'confirm') return confirmation()
  await deps.agent.configure({ session, changes: { permission }, actor: 'user' })
  return { text: describe(deps, session) }
}

/** `/add-dir [FOLDER]` */
export async function addFolder(
  { agent, rights }: Dependencies & { agent: Agent },
  { session, args }: CommandContext,
): Promise<string> {
  const added = rights.list('addDirs', session)
  if (!args)
    return added.length > 0 ? `Added folders: ${added.join(', ')}` : 'No folder is added. Write /add-dir FOLDER.'
  const folder = realFolder(resolve(session.cwd, expandHome(droppedPath(args))), 'Give /add-dir a folder that exists.')
  const addDirs = [...new Set([...(session.settings.addDirs ?? []), folder])]
  await agent.configure({ session, changes: { addDirs }, actor: 'user' })
  const access = isInside(folder, userHome())
    ? 'It holds your home, so it can only be read.'
    : 'The next command sees it, in a new sandbox, which ends any background process.'
  return `Added ${folder} for this session. ${access}`
}

function describe({ rights }: Dependencies, session: Session): string {
  const preset = rights.preset(session)
  const causes = { untrusted: 'this folder is not trusted', 'holds-home': 'the workspace contains your home folder' }
  const restraint = rights.restraint(session)
  return `Permission: ${preset}${restraint ? `, since ${causes[restraint]}` : ''}. ${MEANINGS[preset]}`
}

function overview(deps: Dependencies, session: Session): CommandResult {
  const current = deps.rights.preset(session)
  const presets = PRESETS.map(preset => ({
    label: preset,
    description: MEANINGS[preset],
    line: `/permissions ${preset}`,
    current: preset === current,
  }))
  const grants = { label: 'grants', description: 'See or revoke what is always allowed.', line: '/permissions grants' }
  const hasGrants = deps.grants.all(session).length > 0
  return { text: describe(deps, session), choices: hasGrants ? [...presets, grants] : presets }
}

function confirmation(): CommandResult {
  const line = `/permissions ${FULL_ACCESS} confirm`
  return {
    text: `With full access the model can run anything as you, unasked and outside the sandbox. To allow that: ${line}`,
    choices: [
      { label: 'No, keep things as they are', line: '/permissions' },
      { label: 'Yes, give full access', description: 'It ends when the session closes.', line },
    ],
  }
}

function listGrants({ grants }: Dependencies, session: Session): CommandResult {
  const all = [
    ...[...grants.ofSession(session)].map(rule => ({ rule, scope: 'this session' })),
    ...grants.ofProject().map(({ rule }) => ({ rule, scope: 'this project' })),
  ]
  if (all.length === 0) return { text: 'There are no grants.' }
  return {
    text: all.map(({ rule, scope }) => `${rule} (${scope})`).join('\n'),
    choices: [
      { label: 'Keep them all', line: '/permissions' },
      ...all.map(({ rule }) => ({ label: `Revoke ${rule}`, line: `/permissions revoke ${rule}` })),
    ],
  }
}

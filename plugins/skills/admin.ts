import type { AdminContext } from '../../kit/command-api.ts'
import { shortPath } from '../../lib/paths.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { SkillInfo, SkillScope } from './api.ts'

type Context = Omit<AdminContext<Record<never, never>, 'skills'>, 'args'> & { args: { scope?: SkillScope } }

export async function list(context: Context): Promise<void> {
  const skills = await inScope(context)
  const width = Math.max(0, ...skills.map(({ name }) => name.length))
  const lines = skills.flatMap(skill => {
    const { name, scope, state, description, problem, warnings } = skill
    const line = `${name.padEnd(width)}  ${scope.padEnd(8)}  ${state.padEnd(9)}  ${problem ?? oneLine(description, 80)}`
    return [line, ...warnings.map(warning => `${' '.repeat(width)}  ${warning}`)]
  })
  if (skills.some(({ state }) => state === 'untrusted')) lines.push('', 'Run "dscode trust add" to trust this folder.')
  context.print({ json: skills, text: lines.join('\n') || 'There are no skills. Add one with "dscode skill import".' })
}

export async function show({ services, args, positional, print }: Context): Promise<void> {
  const skill = await services.skills.get({ id: positional('id'), scope: args.scope })
  const { name, scope, state, folder, description, problem, warnings, body } = skill
  const head = [`${name} (${scope}, ${state})`, folder, problem ?? description, ...warnings]
  print({ json: skill, text: `${head.join('\n')}\n\n${body}`.trimEnd() })
}

export async function importSkill({ services, host, args, positional, print }: Context): Promise<void> {
  const skill = await services.skills.import({ path: positional('path'), scope: args.scope })
  print({
    json: skill,
    text: withState(`Imported ${skill.name} into ${shortPath(skill.folder, host.workspace)}.`, skill),
  })
}

export async function setEnabled({ services, args, positional, print }: Context, enabled: boolean): Promise<void> {
  const skill = await services.skills.setEnabled({ id: positional('id'), scope: args.scope, enabled })
  const where = (args.scope ?? skill.scope) === 'project' ? 'in this project' : 'in every project'
  const done = `${enabled ? 'Enabled' : 'Disabled'} ${skill.name} ${where}.`
  print({ json: skill, text: enabled ? withState(done, skill) : done })
}

export async function remove({ services, args, positional, print }: Context): Promise<void> {
  const removed = await services.skills.remove({ id: positional('id'), scope: args.scope })
  const left = removed.keptAt ? `A copy is kept in ${removed.keptAt}.` : 'It was a link, and its target is untouched.'
  print({ json: removed, text: `Removed ${removed.name}. ${left}` })
}

export async function reload(context: Context): Promise<void> {
  const skills = await inScope(context)
  const enabled = skills.filter(({ state }) => state === 'enabled').length
  const problems = skills.flatMap(({ name, problem }) => (problem ? `Skipped "${name}": ${problem}` : []))
  const summary = `Skills enabled: ${enabled} of ${skills.length}. Running sessions see changes at their next turn.`
  context.print({ json: skills, text: [...problems, summary].join('\n') })
}

async function inScope({ services, args }: Context): Promise<SkillInfo[]> {
  return (await services.skills.list()).filter(({ scope }) => !args.scope || scope === args.scope)
}

function withState(done: string, { state, name, problem }: SkillInfo): string {
  const catches = {
    enabled: '',
    disabled: `It is disabled: run "dscode skill enable ${name}".`,
    shadowed: 'Another skill of that name comes first.',
    untrusted: 'It stays off until you run "dscode trust add".',
    broken: `It is broken: ${problem}`,
  }
  return `${done} ${catches[state]}`.trim()
}

import { isatty } from 'node:tty'
import { usageError } from '../../lib/errors.ts'
import type { ConnectionChange, Providers, Template } from './api.ts'
import { changeFrom, describeSaved, type SetContext } from './commands.ts'
import { connectionFlags } from './flags.ts'
import { ask } from './questions.ts'

/** Saves a connection and makes it the default. It contacts no server. */
export async function init(context: SetContext): Promise<void> {
  const { args, positional, services, print } = context
  const id = positional('id') || args.template
  const hasFlags = Object.keys(connectionFlags).some(flag => flag !== 'keychain' && flag in args)
  let change: ConnectionChange
  if (!hasFlags && !args.json && isatty(0)) {
    change = await interview(services.providers, { id, keychain: args.keychain })
  } else if (hasFlags || id || (await hasUsableDefault(services.providers))) {
    const defaultId = (await services.providers.list()).find(({ isDefault }) => isDefault)?.id
    change = await changeFrom(context, id || (args['api-base'] ? 'custom' : (defaultId ?? 'deepseek')))
  } else {
    const hint = 'Pipe a DeepSeek key into "dscode init --api-key", or see "dscode init --help" for other providers.'
    throw usageError('There is no terminal to ask on, and no key is set.', hint)
  }
  const connection = await services.providers.set({ ...change, isDefault: true })
  print({ json: connection, text: describeSaved(connection) })
}

async function hasUsableDefault(providers: Providers): Promise<boolean> {
  return (await providers.list()).some(({ isDefault, key }) => isDefault && key !== 'missing')
}

async function interview(providers: Providers, given: { id?: string; keychain?: boolean }): Promise<ConnectionChange> {
  const templates = await providers.templates()
  const template = templates.find(({ id }) => id === given.id) ?? (await askTemplate(templates))
  const id = given.id || template.id
  const known = (await providers.list()).find(connection => connection.id === id)
  const baseUrl = template.baseUrl ? undefined : await askUntilAnswered('Base URL', known?.baseUrl)
  const hasKey = known !== undefined && !['missing', 'not-needed'].includes(known.key)
  const ifEmpty = hasKey ? 'keep the one it has' : template.needsKey ? `use ${template.keyVariable}` : 'send none'
  const takesKey = template.needsKey || !template.baseUrl
  const apiKey = takesKey ? await ask(`API key (not shown; Enter to ${ifEmpty})`, { hidden: true }) : ''
  const model = await askUntilAnswered('Model', known?.model ?? template.model)
  return {
    id,
    template: id === template.id ? undefined : template.id,
    baseUrl,
    model,
    ...(apiKey && { apiKey, keychain: given.keychain }),
  }
}

async function askTemplate(templates: Template[]): Promise<Template> {
  process.stderr.write(templates.map(({ id }, index) => `${String(index + 1).padStart(3)}  ${id}\n`).join(''))
  for (;;) {
    const answer = (await ask('Provider (number or name)', { usual: templates[0]?.id })).toLowerCase()
    const template = templates.find(({ id }, index) => answer === id || answer === String(index + 1))
    if (template) return template
    process.stderr.write('That is not in the list.\n')
  }
}

async function askUntilAnswered(question: string, usual: string | undefined): Promise<string> {
  return (await ask(question, { usual })) || askUntilAnswered(question, usual)
}

import { basename, resolve } from 'node:path'
import { usageError } from '../../../lib/errors.ts'
import { numberFlag } from '../../../lib/flags.ts'
import type { Setup } from '../model.ts'

type Choices = Partial<Record<'model' | 'agent' | 'patch' | 'attempts', string[]>>

/** One value of one flag. */
interface Option {
  label: string
  fields: Omit<Setup, 'name'>
}

const LEAVES_OUT = ['none', 'default']
const attemptsOf = numberFlag('attempts', { describe: '', whole: true }).coerce

/** Every combination of the choices, with the first of each flag first. */
export function setupsOf({ model, agent, patch, attempts }: Choices): Setup[] {
  const names = (patch ?? []).map(file => basename(file))
  const fileLabel = (file: string): string => (new Set(names).size === names.length ? basename(file) : file)
  const dimensions = [
    optionsOf('model', model, 'default model', name => ({ label: name, fields: { model: name } })),
    optionsOf('agent', agent, 'default agent', name => ({ label: name, fields: { agent: name } })),
    optionsOf('patch', patch, 'no patch', file => ({ label: fileLabel(file), fields: { patch: resolve(file) } })),
    optionsOf('attempts', attempts, 'no attempts', count => ({
      label: `best of ${attemptsOf(count)}`,
      fields: { attempts: attemptsOf(count) },
    })),
  ].filter(options => options.length > 0)
  const isCompared = dimensions.some(options => options.length > 1)
  const combinations = dimensions.reduce<Option[][]>(
    (partial, options) => partial.flatMap(chosen => options.map(option => [...chosen, option])),
    [[]],
  )
  return combinations.map(chosen => {
    const telling = chosen.filter((_, at) => !isCompared || dimensions[at]?.length !== 1)
    const name = telling.map(({ label }) => label).join(', ') || 'default'
    return Object.assign({ name }, ...chosen.map(({ fields }) => fields))
  })
}

function optionsOf(flag: string, values: string[] = [], absent: string, read: (value: string) => Option): Option[] {
  const options = values.map(value => (LEAVES_OUT.includes(value) ? { label: absent, fields: {} } : read(value)))
  const forms = options.map(({ fields }) => JSON.stringify(fields))
  const twice = forms.findIndex((form, at) => forms.indexOf(form) !== at)
  if (twice === -1) return options
  throw usageError(`--${flag} ${values[twice]} is given twice.`, 'To run a set-up several times, use --repeat.')
}

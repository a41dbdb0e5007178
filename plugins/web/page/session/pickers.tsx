import type { ComponentChild } from 'preact'
import type {} from '../../../plan-mode/api.ts'
import { count } from '../format.ts'
import { Button } from '../ui/button.tsx'
import { showForm } from '../ui/form.tsx'
import type { IconName } from '../ui/icon.tsx'
import { showMenu } from '../ui/menu.tsx'
import { askCommand, runCommand } from './commands.tsx'
import type { PageLink } from './page-link.ts'

const CAPS = [32_000, 64_000, 128_000, 256_000, 512_000]

/** Each stands on a slash command, and shows the choices that it gives. */
export function Pickers({ link }: { link: PageLink }): ComponentChild {
  const { settings = {}, facts = {} } = link.snapshot.value ?? {}
  const picker = (name: string, line: string, value: string | undefined, icon?: IconName): ComponentChild => (
    <Button
      kind="chip"
      icon={icon}
      label={value ? `${name}: ${value}` : name}
      run={anchor => runCommand(link, line, { anchor, isQuiet: true })}
    >
      <span class={value === 'danger-full-access' ? 'bad' : ''}>{value || name}</span>
    </Button>
  )
  const cap = settings.context && count(settings.context)
  return (
    <>
      {picker('Model', '/model', settings.model)}
      {picker('Effort', '/effort', settings.effort, 'bolt')}
      <Button
        kind="chip"
        label={`Context cap: ${cap ? `${cap} context` : 'auto'}`}
        run={anchor => chooseCap(link, anchor)}
      >
        {cap ? `${cap} context` : 'Context'}
      </Button>
      {picker('Access', '/permissions', facts.permission, 'shield')}
      <Button kind="chip" pressed={settings.plan === true} run={() => runCommand(link, '/plan', { isQuiet: true })}>
        Plan
      </Button>
      {picker('Preset', '/preset', settings.agent)}
      {picker('Skills', '/skill', settings.skills?.join(', '))}
    </>
  )
}

async function chooseCap(link: PageLink, anchor: HTMLElement): Promise<void> {
  const { text } = await askCommand(link, '/context')
  const current = link.snapshot.value?.settings.context
  const set = (cap: number | string): Promise<unknown> => askCommand(link, `/context ${cap}`)
  const askForOther = (): Promise<unknown> =>
    showForm({
      title: 'Cap the context',
      action: 'Set',
      fields: { cap: { label: 'Tokens', placeholder: '100k', isRequired: true } },
      submit: ({ cap }) => set(cap),
    })
  showMenu({
    title: 'Context cap',
    anchor,
    body: <p>{text?.split('\n')[0]}</p>,
    options: [
      { label: 'Auto', description: "The model's whole window", current: !current, run: () => set('auto') },
      ...CAPS.map(cap => ({ label: `${count(cap)} tokens`, current: cap === current, run: () => set(cap) })),
      { label: 'Another size…', run: askForOther },
    ],
  })
}

import { useSignal } from '@preact/signals'
import type { ComponentChild, ComponentChildren } from 'preact'
import { attempt } from '../state.ts'
import { Icon, type IconName, Spinner } from './icon.tsx'

interface Props {
  /** A failure is shown, and until it settles the button takes no second press. */
  run(button: HTMLElement): unknown
  kind?: 'primary' | 'danger' | 'quiet' | 'chip'
  icon?: IconName
  /** Its name, where it shows none or only a value. */
  label?: string
  disabled?: boolean
  pressed?: boolean
  children?: ComponentChildren
}

export function Button({ run, kind, icon, label, disabled, pressed, children }: Props): ComponentChild {
  const isBusy = useSignal(false)
  async function press(button: HTMLElement): Promise<void> {
    if (isBusy.value) return
    isBusy.value = true
    await attempt(() => run(button))
    isBusy.value = false
  }
  return (
    <button
      type="button"
      class={`button ${kind ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      aria-busy={isBusy.value}
      aria-pressed={pressed}
      title={label}
      disabled={disabled}
      onClick={event => press(event.currentTarget)}
    >
      {icon && <Icon name={icon} />}
      {children}
      {isBusy.value && children && !kind && <Spinner />}
    </button>
  )
}

export function CopyButton({ text, label }: { text: string; label: string }): ComponentChild {
  const isCopied = useSignal(false)
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text)
    isCopied.value = true
    await new Promise(resolve => setTimeout(resolve, 1200))
    isCopied.value = false
  }
  return <Button kind="quiet" icon={isCopied.value ? 'check' : 'copy'} label={label} run={copy} />
}

export function Switch(props: { label: string; isOn: boolean; set(isOn: boolean): unknown }): ComponentChild {
  const { label, isOn, set } = props
  const toggle = (): Promise<void> => attempt(() => set(!isOn))
  return <button type="button" role="switch" class="switch" aria-label={label} aria-checked={isOn} onClick={toggle} />
}

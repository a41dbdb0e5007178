import { type Signal, useSignal } from '@preact/signals'
import { useLayoutEffect } from 'preact/hooks'

/** A signal for what is typed outside the composer. It outlasts a reload, and a look at another page. */
export function useKept<Value>(name: string, initial: Value): Signal<Value> {
  const kept = useSignal<Value>(JSON.parse(sessionStorage.getItem(name) ?? 'null') ?? initial)
  useLayoutEffect(() => kept.subscribe(value => sessionStorage.setItem(name, JSON.stringify(value))), [name])
  return kept
}

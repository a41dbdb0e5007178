import type { Undo } from '../../host/api.ts'

/** @experimental */
export type Finding = { status: 'ok'; message: string } | { status: 'warning' | 'error'; message: string; fix: string }

/** @experimental `dscode doctor` starts the plugin only if its package.json has `"dscode": { "doctor": true }`. */
export interface DoctorCheck {
  name: string
  /** It has ten seconds. A throw becomes an error. */
  run(): Finding | Finding[] | Promise<Finding | Finding[]>
}

/** @experimental It may change in a later release. */
export interface Doctor {
  add(check: DoctorCheck): Undo
  /** The findings of the plugins' checks. */
  run(): Promise<(Finding & { check: string })[]>
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    doctor: Doctor
  }
}

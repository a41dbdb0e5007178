import type { Actor } from '../sessions/api.ts'

export const ACTOR: Actor = 'plugin:plan-mode'
export const TOPIC = 'plan-mode'

export const ON =
  'Plan mode is on: nothing in the workspace can change. Read and search, and run commands that only read; they have ' +
  'no network. Then answer with your plan and nothing else: the steps, the files concerned, and how you will check ' +
  'the result. The user will approve it or send it back.'
export const OFF = 'Plan mode is off, so files can change again.'
export const REFUSED = 'Plan mode is on, so nothing may change yet. Put it in your plan.'
export const RESUMED =
  'The user has resumed without plan mode. Carry out your plan, unless their message says otherwise.'

export const EFFORTS = ['low', 'medium', 'high', 'max'] as const
export type Effort = (typeof EFFORTS)[number]

export const PROFILES = {
  'ds-sidecar-local': { model: 'deepseek-v4-pro', strictTools: false },
  'ds-sidecar-flash': { model: 'deepseek-flash', strictTools: false },
  'ds-sidecar-beta': { model: 'deepseek-v4-pro', strictTools: true },
} as const

export type ProfileName = keyof typeof PROFILES
export const PROFILE_NAMES = Object.keys(PROFILES) as ProfileName[]

export const DEFAULTS = { profile: 'ds-sidecar-local', effort: 'high' } as const

import * as z from 'zod'
import { PRESETS } from './presets.ts'
import { EXACT_HOST, EXACT_HOST_FORM, HOST, HOST_FORM, RULE, RULE_FORM, VARIABLE, VARIABLE_FORM } from './rule.ts'

const rules = z.array(z.string().regex(RULE, `write ${RULE_FORM}`)).default([])
const exactHost = z.string().regex(HOST, `write ${EXACT_HOST_FORM}`).regex(EXACT_HOST, `write ${EXACT_HOST_FORM}`)
const paths = z.array(z.string().min(1)).default([])

export const config = z.strictObject({
  preset: z.enum(PRESETS).default('workspace-write'),
  allow: rules,
  deny: rules,
  ask: rules,
  allowHosts: z.array(z.string().regex(HOST, `write ${HOST_FORM}`)).default([]),
  allowPrivateHosts: z.array(exactHost).default([]),
  addDirs: paths,
  denyRead: paths,
  passEnv: z.array(z.string().regex(VARIABLE, `write ${VARIABLE_FORM}`)).default([]),
  /** `ID` or `CONNECTION/ID`. By default, the session's own model. */
  reviewModel: z.string().optional(),
})

export type Config = z.infer<typeof config>

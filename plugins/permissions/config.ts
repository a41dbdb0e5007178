import * as z from 'zod'
import { PRESETS } from './presets.ts'
import { EXACT_HOST, EXACT_HOST_FORM, HOST, HOST_FORM, RULE, RULE_FORM, VARIABLE, VARIABLE_FORM } from './rule.ts'

const rules = z.array(z.string().regex(RULE, `write ${RULE_FORM}`)).default([])
const exactHost = z.string().regex(HOST, `write ${EXACT_HOST_FORM}`).regex(EXACT_HOST, `write ${EXACT_HOST_FORM}`)
const paths = z.array(z.string().min(1)).default([])

export const config = z.strictObject({
  /** What may run without asking, as `--permission` sets. */
  preset: z.enum(PRESETS).default('workspace-write'),
  /** Rules for what runs without asking, each `TOOL` or `TOOL(PATTERN)`. */
  allow: rules,
  /** Rules for what is refused, such as `bash(git push*)`. */
  deny: rules,
  /** Rules for what always asks first. */
  ask: rules,
  /** Network hosts that commands and `web_fetch` may reach without asking. */
  allowHosts: z.array(z.string().regex(HOST, `write ${HOST_FORM}`)).default([]),
  /** Hosts at a private address that may be reached, such as a company's package mirror. Each is one exact name. */
  allowPrivateHosts: z.array(exactHost).default([]),
  /** Folders that are writable besides the workspace. */
  addDirs: paths,
  /** Globs of files that are hidden from the model and its commands, such as `.env` or `*.pem`. */
  denyRead: paths,
  /** Environment variables that commands may see although they look like secrets. */
  passEnv: z.array(z.string().regex(VARIABLE, `write ${VARIABLE_FORM}`)).default([]),
  /**
   * The model that judges actions under `auto-review`, as `ID` or `CONNECTION/ID`. By default, the session's own.
   */
  reviewModel: z.string().optional(),
})

export type Config = z.infer<typeof config>

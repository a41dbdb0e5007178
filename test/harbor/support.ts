import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { REAL_TOOLS } from '../../scripts/real-tools.ts'
import { ROOT } from '../support/project.ts'

export const INTEGRATION = join(ROOT, 'integrations/harbor')
export const PYTHON = join(REAL_TOOLS.harbor, 'bin/python')

/** Runs a program of Harbor's virtual environment, with all that would reach the network turned off. */
export function harborTool(p, [program, ...args]: string[], env = {}) {
  return promisify(execFile)(join(REAL_TOOLS.harbor, 'bin', program), args, {
    cwd: p.root,
    env: {
      PATH: process.env.PATH,
      HOME: p.userHome,
      HARBOR_TELEMETRY: '0',
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
      PYTHONPATH: `${INTEGRATION}:${import.meta.dirname}`,
      ...env,
    },
  }).catch(error => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
}

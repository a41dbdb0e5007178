import type { SessionFlags } from '../kit/command-api.ts'
import { modelFlags } from '../plugins/agent/cli.ts'
import { compactionFlags } from '../plugins/compaction/cli.ts'
import { instructionsFlags } from '../plugins/instructions/cli.ts'
import { limitsFlags } from '../plugins/limits/cli.ts'
import { permissionsFlags } from '../plugins/permissions/cli.ts'
import { planModeFlags } from '../plugins/plan-mode/cli.ts'
import { presetsFlags } from '../plugins/presets/cli.ts'
import { sandboxFlags } from '../plugins/sandbox/cli.ts'
import { skillsFlags } from '../plugins/skills/cli.ts'
import { verifyFlags } from '../plugins/verify/cli.ts'

export const sessionFlagGroups: SessionFlags[] = [
  modelFlags,
  compactionFlags,
  permissionsFlags,
  sandboxFlags,
  limitsFlags,
  planModeFlags,
  verifyFlags,
  instructionsFlags,
  skillsFlags,
  presetsFlags,
]

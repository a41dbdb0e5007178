// Run by the watchdog when a Host has died without ending its processes.
import { endProcessTrees } from '../../lib/process-tree.ts'

const [variable, ...groups] = process.argv.slice(2)
if (variable) void endProcessTrees({ variable, groups: groups.map(Number) })

import { CLAUDE_FILES } from '../../lib/hook-files.ts'
import type { PinChange } from './api.ts'
import { describeChange } from './change.ts'
import type { Pins } from './pins.ts'
import { SuppliedFiles } from './supplied.ts'

export function earlyPins(pins: Pins, workspace: string): PinChange[] {
  const files = new SuppliedFiles(workspace)
  return CLAUDE_FILES.filter(path => pins.isEarly(workspace, path) && pins.textFor(workspace, path)?.includes('hooks'))
    .flatMap(path => files.addFile(path) ?? [])
    .filter(file => pins.unpinned(workspace, [file]).length === 0)
    .map(file => describeChange(file, undefined))
}

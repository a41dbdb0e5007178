import type { Connections } from './connections.ts'
import type { Parts } from './parts.ts'
import { projectMethods } from './project-methods.ts'
import { sessionMethods } from './session-methods.ts'
import { settingMethods } from './setting-methods.ts'

export function createMethods(parts: Parts, connections: Connections) {
  return { ...projectMethods(parts), ...sessionMethods(parts, connections), ...settingMethods(parts) }
}

export type Methods = ReturnType<typeof createMethods>

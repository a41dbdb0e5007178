import { changeMethods } from './change-methods.ts'
import type { Dependencies } from './dependencies.ts'
import type { HostClients } from './host-clients.ts'
import { projectMethods } from './project-methods.ts'
import { sessionMethods } from './session-methods.ts'
import { settingMethods } from './setting-methods.ts'

export function createMethods(deps: Dependencies, hostClients: HostClients) {
  return {
    ...projectMethods(deps),
    ...sessionMethods(deps, hostClients),
    ...settingMethods(deps),
    ...changeMethods(deps, hostClients),
  }
}

export type Methods = ReturnType<typeof createMethods>

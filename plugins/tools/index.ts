import { join } from 'node:path'
import { AsyncSeriesBailHook, AsyncSeriesHook, AsyncSeriesWaterfallHook, SyncWaterfallHook } from 'tapable'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { Registry } from '../../lib/registry.ts'
import type { ToolSchema } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tool, Tools } from './api.ts'
import { Gate } from './gate.ts'
import { BoundedOutput } from './output.ts'
import { Pipeline } from './pipeline.ts'
import { RegisteredTool } from './registered.ts'

export default definePlugin({
  needs: ['approvals', 'secrets'],
  provides: ['tools'],
  config: z.strictObject({ maxOutputCharacters: z.int().min(200).default(32_000) }),
  setup({ approvals, secrets, host }, config) {
    const registry = new Registry<RegisteredTool>('tool')
    const hooks: Tools['hooks'] = {
      offer: new SyncWaterfallHook(['tools', 'session']),
      guard: new AsyncSeriesBailHook(['call']),
      before: new AsyncSeriesHook(['call']),
      result: new AsyncSeriesWaterfallHook(['result', 'call']),
    }
    const gate = new Gate(approvals, hooks.guard)
    const outputFolder = (sessionId: string): string => join(host.home, 'outputs', sessionId)

    function list(session: Session): ToolSchema[] {
      const all = registry.sorted().map(({ schema }) => schema)
      return hooks.offer.call(all, session)
    }

    function find(session: Session, name: string): RegisteredTool {
      const offered = list(session).map(tool => tool.name)
      const registered = offered.includes(name) && registry.get(name)
      if (!registered) throw new Error(`There is no tool named "${name}". The tools are: ${offered.join(', ')}.`)
      return registered
    }

    const pipeline = new Pipeline({
      gate,
      secrets,
      find,
      hooks,
      openOutput: ({ id }) => new BoundedOutput({ limit: config.maxOutputCharacters, folder: outputFolder(id) }),
    })
    const tools: Tools = {
      hooks,
      list,
      outputFolder,
      add: tool => registry.add(tool.name, new RegisteredTool(tool as Tool<unknown>)),
      addPolicy: policy => gate.addPolicy(policy),
      call: request => pipeline.call(request),
      callAll: requests => pipeline.callAll(requests),
    }
    return { tools }
  },
})

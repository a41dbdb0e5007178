import { join } from 'node:path'
import { AsyncSeriesBailHook, AsyncSeriesHook, AsyncSeriesWaterfallHook, SyncWaterfallHook } from 'tapable'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { Registry } from '../../lib/registry.ts'
import type { ToolSchema } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Alias, Tool, Tools } from './api.ts'
import { Gate } from './gate.ts'
import { BoundedOutput } from './output.ts'
import { Pipeline } from './pipeline.ts'
import { RegisteredTool, type RunnableTool } from './registered.ts'

export default definePlugin({
  needs: ['approvals', 'secrets'],
  provides: ['tools'],
  config: z.strictObject({
    /**
     * How much of a tool's result the model sees, as head and tail. Up to 64 MB is kept in `outputs/` in dscode's
     * home.
     */
    maxOutputCharacters: z.int().min(200).default(32_000),
  }),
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

    const sources = new Set<(session: Session) => readonly (Tool | Alias)[]>()
    const checked = new WeakMap<Tool | Alias, RegisteredTool>()

    /** In order of name. An added tool wins over one from a source. */
    function toolsOf(session: Session): readonly RegisteredTool[] {
      const sourced = [...sources]
        .flatMap(source => source(session))
        .map(tool => {
          const registered = checked.get(tool) ?? new RegisteredTool(tool as Tool<unknown> | Alias<unknown>)
          checked.set(tool, registered)
          return registered
        })
      if (sourced.length === 0) return registry.sorted()
      const byName = new Map([...sourced, ...registry.sorted()].map(registered => [registered.schema.name, registered]))
      return [...byName.values()].sort((a, b) => (a.schema.name < b.schema.name ? -1 : 1))
    }

    function offer(wanted: readonly RegisteredTool[], session: Session): ToolSchema[] {
      const schemas = wanted.map(({ schema }) => schema)
      return hooks.offer.call(schemas, session)
    }

    function list(session: Session, { deferred = false } = {}): ToolSchema[] {
      const wanted = toolsOf(session).filter(({ tool }) => deferred || !tool.deferred)
      return offer(wanted, session)
    }

    function find(session: Session, name: string): RegisteredTool {
      const all = toolsOf(session)
      const isCallable = offer(all, session).some(tool => tool.name === name)
      const registered = isCallable && all.find(({ schema }) => schema.name === name)
      if (registered) return registered
      const offered = list(session).map(tool => tool.name)
      throw new Error(`There is no tool named "${name}". The tools are: ${offered.join(', ')}.`)
    }

    function findBehindAlias(session: Session, name: string): RunnableTool {
      const registered = toolsOf(session).find(({ schema }) => schema.name === name)
      if (registered?.canRun()) return registered
      throw new Error(`This call needs the tool "${name}", whose row is off.`)
    }

    const pipeline = new Pipeline({
      gate,
      secrets,
      find,
      findBehindAlias,
      hooks,
      openOutput: ({ id }) => new BoundedOutput({ limit: config.maxOutputCharacters, folder: outputFolder(id) }),
    })
    const tools: Tools = {
      hooks,
      list,
      outputFolder,
      add: tool => registry.add(tool.name, new RegisteredTool(tool as Tool<unknown>)),
      addSource(source) {
        sources.add(source)
        return () => void sources.delete(source)
      },
      addPolicy: policy => gate.addPolicy(policy),
      call: request => pipeline.call(request),
      callAll: requests => pipeline.callAll(requests),
    }
    return { tools }
  },
})

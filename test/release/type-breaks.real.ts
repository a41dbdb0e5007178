import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { builtTypes, releasedTypes } from '../../scripts/release/declarations.ts'
import { typeBreaks } from '../../scripts/release/type-breaks.ts'
import { writeTypes } from '../../scripts/release/types-snapshot.ts'

const typesOf = (version: string) => releasedTypes(join(import.meta.dirname, version))

/** The file (a plugin's name stands for its api.d.ts), what to find in it, and what to put there. */
type Edit = [file: string, from: string | RegExp, to: string]

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'dscode-types-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  symlinkSync(join(import.meta.dirname, '../../node_modules'), join(folder, 'node_modules'))
  return folder
}

/** A copy of today's types. */
function edited(edits: Edit[]) {
  const copy = { ...builtTypes(), folder: join(scratch(), 'types') }
  cpSync(builtTypes().folder, copy.folder, { recursive: true })
  for (const [name, from, to] of edits) {
    const file = join(copy.folder, name.includes('/') ? `${name}.d.ts` : `plugins/${name}/api.d.ts`)
    const text = readFileSync(file, 'utf8')
    expect(text.replace(from, to), `${from} in ${name}`).not.toBe(text)
    writeFileSync(file, text.replace(from, to))
  }
  return copy
}

const addTo = (file: string, name: string, member: string): Edit => [
  file,
  new RegExp(`interface ${name}\\b.*\\{`),
  `$& ${member};`,
]

/** By the line that must report it. */
const BREAKS: Record<string, Edit> = {
  'Agent.hooks.turnStart is gone': ['agent', 'turnStart:', 'turnBegin:'],
  'HostService.hooks.warning is gone': ['host/api', /warning: SyncHook.*/, ''],
  'Services.log is gone': ['log', 'log: Log', 'logger: Log'],
  'Sessions.latest is gone': ['sessions', /latest\(.*/, ''],
  'SessionClient.withdraw is gone': ['agent', 'withdraw(', 'takeBack('],
  'EventData.turn.start is gone': ['agent', "'turn.start':", "'turn.begin':"],
  'Session.subscribe(listener)(event) is never { type: "tool.output" } now': [
    'tools',
    "'tool.output':",
    "'tool.text':",
  ],
  'SessionEvent.data.topic is gone': ['agent', /(context: \{[^}]*)topic:/, '$1subject:'],
  'CallResult.denied is gone': ['tools', /denied\?.*/, ''],
  'dscode/testing says is gone': ['sdk/testing', ' says,', ''],
  'dscode/plugin Turn is gone': ['sdk/plugin', /\bTurn\b/, 'Turn as Round'],
  'dscode/plugin defineTool is now only a type': ['sdk/plugin', 'export { defineTool', 'export type { defineTool'],

  'Agent.hooks.close[0] may now be string': ['agent', 'close: AsyncSeriesHook<[Session', '$& | string'],
  'Agent.hooks.turnDone[1] is gone': ['agent', '<[Ending, Turn]>', '<[Ending]>'],
  'Agent.hooks.failure result no longer takes true': ['agent', '[unknown, Turn], true', "[unknown, Turn], 'retry'"],
  'Agent.hooks.step may now be SyncHook': ['agent', 'step: AsyncSeriesHook', 'step: SyncHook'],
  'Objection.code is now required': addTo('tools', 'Objection', 'code: number'),
  'CallResult.ms is now required': addTo('tools', 'CallResult', 'ms: number'),

  'Tool.version is now required': addTo('tools', 'Tool', 'version: number'),
  'Tool.deferred is now required': ['tools', /(interface Tool<[\s\S]*?deferred)\?/, '$1'],
  'SlashCommand.group is now required': addTo('commands', 'SlashCommand', 'group: string'),
  'Adapter.warm is now required': addTo('models', 'Adapter', 'warm(): void'),
  'TestHostOptions.name is now required': addTo('sdk/test-host', 'TestHostOptions', 'name: string'),
  'Agent.tell(options).why is now required': ['agent', 'tell(options: {', '$& why: string;'],
  'Sessions.verify needs another argument': ['sessions', 'verify(id: string', '$&, deep: boolean'],
  'CommandContext.args is gone': ['commands', 'args: string', 'words: string'],
  'SlashCommand.run() no longer takes string': ['commands', 'CommandContext): string |', 'CommandContext):'],

  'Sessions.find(id) no longer takes string': ['sessions', 'find(id: string', "find(id: 'a' | 'b'"],
  'Outgoing.content no longer takes string': ['agent', 'content: string | InputPart[]', 'content: InputPart[]'],
  'Agent.startEpoch(options).messages was ReadonlyArray': ['agent', 'readonly Message[]', 'Message[]'],
  'Sessions.log() may now be undefined': ['sessions', 'string): SessionLog', '$& | undefined'],
  'Snapshot.working may now be missing': ['agent', /(interface Snapshot[\s\S]*?working):/, '$1?:'],
  'Ending.reason is never "blocked" now': ['agent', " | 'blocked'", ''],
}

test('each kind of break is reported', () => {
  const found = typeBreaks(typesOf('0.1.0'), edited(Object.values(BREAKS)))
  const missed = Object.keys(BREAKS).filter(expected => !found.some(line => line.includes(expected)))
  expect(missed, found.join('\n')).toEqual([])
})

test('additions are no break', () => {
  const additions = edited([
    addTo('log', 'Services', 'weather: { today(): string }'),
    addTo('agent', 'Agent', 'pause(session: Session): void'),
    addTo('agent', 'SessionClient', 'rename(title: string): Promise<void>'),
    addTo('agent', 'Turn', 'readonly startedAt: number'),
    addTo('sessions', 'Session', 'fork(): Session'),
    addTo('host/api', 'HostService', 'restart(): void'),
    addTo('host/api', 'PluginContext', 'version: string'),
    addTo('tools', 'ToolContext', 'progress(share: number): void'),
    addTo('commands', 'CommandContext', 'actor: string'),
    addTo('agent', 'Snapshot', 'title: string'),
    addTo('agent', 'EventData', 'paused: { until: number }'),
    addTo('agent', 'LiveData', 'tick: { at: number }'),
    addTo('tools', 'Tool', 'icon?: string'),
    addTo('tools', 'CallResult', 'ms?: number'),
    addTo('commands', 'CommandResult', 'link?: string'),
    ['agent', 'turnStart:', 'paused: SyncHook<[Turn]>; $&'],
    ['agent', '<[Ending, Turn]>', '<[Ending, Turn, number]>'],
    ['agent', "'turn.start': Record<string, never>", "'turn.start': { cause?: string }"],
    ['agent', " | 'blocked'", "$& | 'paused'"],
    ['sessions', 'verify(id: string', '$& | number, deep?: boolean'],
    ['sdk/plugin', /$/, 'export declare const version: string'],
  ])
  expect(typeBreaks(typesOf('0.1.0'), additions)).toEqual([])
})

test('a snapshot promises what is new, but nothing that is experimental', () => {
  const release = scratch()
  const next = edited([
    ['log', /$/, '/** @experimental */\nexport interface Weather { today(): string }'],
    addTo('log', 'Services', 'weather: Weather'),
    ['sdk/plugin', '{ Log }', '{ Weather, Log }'],
    addTo('agent', 'EventData', '\n/** @experimental */\npaused: { until: number }'),
    addTo('agent', 'Agent', '\n/** Waits. @experimental */\npause(): void; resume(): void'),
  ])
  writeTypes(next, release)
  expect(typeBreaks(releasedTypes(release), builtTypes())).toEqual(['Agent.resume is gone'])
})

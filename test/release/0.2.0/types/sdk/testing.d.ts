export { calls, type ScriptedModel, type ScriptedReply, type ScriptStep, says, scriptedModel, } from './scripted-model.ts';
export { type TestHost, type TestHostOptions, type TestRun, testHost } from './test-host.ts';

/**
 * Where built-in taps stand among a hook's taps. A lower stage runs earlier, and a tap without one is at 0. Plugins rely
 * on these numbers, so none may change. docs/plugins.md gives the hooks and the reason for each.
 */
export const STAGE = {
  listEveryTool: -1000,
  awaitSubagents: -200,
  readRules: -150,
  checkWorkspace: -100,
  expirePermissions: -100,
  countRefusals: -100,
  readOwnWords: -100,
  addInstructions: -100,
  settleWorkspace: -20,
  recordChanges: -10,
  prepareFrontEnd: -1,
  stopTakingWork: -1,
  runUserHooks: -1,
  announceJobs: -1,
  runFrontEnd: 1,
  runStartHooks: 1,
  noteFault: 9,
  compact: 10,
  offerRewind: 10,
  grantWrites: 100,
  recheckWorkspace: 100,
  pursueGoal: 100,
} as const

/**
 * Where built-in taps stand among a hook's taps. A lower stage runs earlier, and a tap without one is at 0. Plugins rely
 * on these numbers, so none may change. docs/plugins.md gives the hooks and the reason for each.
 */
export declare const STAGE: {
    readonly listEveryTool: -1000;
    readonly awaitSubagents: -200;
    readonly readRules: -150;
    readonly checkWorkspace: -100;
    readonly expirePermissions: -100;
    readonly countRefusals: -100;
    readonly readOwnWords: -100;
    readonly addInstructions: -100;
    readonly settleWorkspace: -20;
    readonly recordChanges: -10;
    readonly prepareFrontEnd: -1;
    readonly stopTakingWork: -1;
    readonly runUserHooks: -1;
    readonly announceJobs: -1;
    readonly runFrontEnd: 1;
    readonly runStartHooks: 1;
    readonly noteFault: 9;
    readonly compact: 10;
    readonly offerRewind: 10;
    readonly grantWrites: 100;
    readonly recheckWorkspace: 100;
    readonly pursueGoal: 100;
};

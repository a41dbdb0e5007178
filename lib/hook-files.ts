/** In dscode's home. */
export const USER_FILE = 'hooks.json'

/** A project's files whose hooks follow Claude Code's exit codes. */
export const CLAUDE_FILES = ['.claude/settings.json', '.claude/settings.local.json']

export const PROJECT_FILES = ['.dscode/hooks.json', ...CLAUDE_FILES, '.codex/hooks.json', '.deepcode/hooks.json']

/** In dscode's home. */
export const USER_FILE = 'hooks.json'

export const PROJECT_FILES = [
  '.dscode/hooks.json',
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/hooks.json',
  '.deepcode/hooks.json',
]

import { commands } from '../../cli/commands.ts'
import { commandsPage } from './commands.ts'
import { configKeysPage } from './config-keys.ts'

/** By path. Throws if a flag or key has no description. */
export async function referencePages(): Promise<Record<string, string>> {
  return { 'docs/commands.md': commandsPage(commands), 'docs/config-keys.md': await configKeysPage() }
}

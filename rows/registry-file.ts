import { join } from 'node:path'

export const registryFile = (home: string): string => join(home, 'plugins.json')

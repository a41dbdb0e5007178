import { join } from 'node:path'

/** Holds one folder for each plugin that came from npm or git. */
export const installsFolder = (home: string): string => join(home, 'plugins')

export const dataFolder = (home: string, id: string): string => join(home, 'plugin-data', id)

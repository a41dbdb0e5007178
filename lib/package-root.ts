import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** Where dscode is installed. Both this file and every chunk of the bundle lie one folder below it. */
export const packageRoot: string = dirname(dirname(fileURLToPath(import.meta.url)))

/** What Node runs to start dscode. */
export const commandFile: string = join(packageRoot, 'bin/dscode.cjs')

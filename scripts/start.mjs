import './setup.mjs'

// npm runs scripts in the package's folder, but the user means the one that they called it from.
process.chdir(process.env.INIT_CWD || '.')
import('../bin/dscode.mjs')

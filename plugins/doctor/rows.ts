import { builtInLayer, userLayer } from '../../cli/layers.ts'
import { compose, type Row } from '../../host/compose.ts'

/** The rows that a run would start with the user's config. `exec` is laid in, since that config may name its row. */
export async function configuredRows(home: string): Promise<Row[]> {
  const exec = (await builtInLayer('exec.yml')).filter(({ inserts }) => inserts)
  return compose([await builtInLayer('base.yml'), exec, await userLayer(home)]).filter(row => !row.disabled)
}

export function builtInName(row: Row): string | undefined {
  return /^dscode:(.*)/.exec(row.name)?.[1]
}

import { DscodeError } from '../../lib/errors.ts'
import type { Models } from '../models/api.ts'
import type { SessionSettings } from '../sessions/api.ts'

/** A task about a picture is not worth running without it. */
export function requireSight(models: Models, settings: SessionSettings): void {
  const choice = models.resolve({ wanted: {}, current: settings })
  if (models.info(choice).images) return
  const key = `models.connections.${choice.connection}.models."${choice.model}".images`
  throw new DscodeError('MODEL_NO_IMAGES', {
    message: `${choice.model} is not known to take images.`,
    hint: `Choose another --model or, if it does take them, run: dscode config set '${key}' true`,
  })
}

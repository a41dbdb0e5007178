import { expect, test } from 'vitest'
import { says } from '../support/project.ts'
import { desk } from './support.ts'

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

test('--image goes with the first message', async context => {
  const { open, model, write } = await desk(context, [says('A dot.')])
  write('my shot.png', Buffer.from(PNG, 'base64'))
  await open(['--trust', '--image', 'my shot.png', 'What is this?']).shows('A dot.')
  expect(JSON.stringify(model.requests[0])).toContain(`data:image/png;base64,${PNG}`)
})

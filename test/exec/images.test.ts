import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const imagesIn = request => JSON.stringify(request).split(`data:image/png;base64,${PNG}`).length - 1
const files = { 'misnamed.jpg': Buffer.from(PNG, 'base64'), 'text.png': 'hello' }

test('--image and read send an image by its content, and one that the server refuses does not end the session', async () => {
  const refusal = { error: { status: 400, message: 'Could not process image' } }
  const run = await project(files).turn(
    [calls('read', { path: 'misnamed.jpg' }), refusal, calls('glob', { pattern: '*' }), says('Done')],
    ['--image', 'misnamed.jpg'],
  )
  expect(run.model.requests.map(imagesIn)).toEqual([1, 2, 0, 0])
  expect(run.notices.join()).toContain('without images')
  expect(run.result.text).toBe('Done')
})

test.for([
  [['--image', 'text.png'], 'is not a PNG, JPEG, GIF or WebP'],
  [['--image', 'misnamed.jpg', '--model', 'deepseek-v4-pro'], 'is not known to take images'],
])('%j is refused before any request', async ([args, message]) => {
  const run = await project(files).turn([], args)
  expect([run.code, run.model.requests]).toEqual([1, []])
  expect(run.stderr).toContain(message)
})

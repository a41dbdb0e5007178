// In a project that has dscode installed: node embed.mjs FOLDER
import { createAgent } from 'dscode/sdk'

const clock = {
  needs: ['tools'],
  setup({ tools }) {
    tools.add({
      name: 'today',
      description: "Give today's date.",
      parameters: { type: 'object', properties: {} },
      effect: 'read',
      run: () => new Date().toDateString(),
    })
  },
}

const agent = await createAgent({
  cwd: process.argv[2],
  trust: true,
  patches: [{ id: 'shell', config: { timeoutSeconds: 60 } }],
  plugins: [clock],
  onApproval: ({ action }) => action.effect === 'network',
})
try {
  const first = await agent.run({
    prompt: "Write today's date to DATE.txt.",
    onEvent: record => record.type === 'tool' && console.log(`→ ${record.name}`),
    signal: AbortSignal.timeout(300_000),
  })
  console.log(`${first.reason}: changed ${first.changedFiles.join(', ')}`)
  const second = await agent.run({ prompt: 'In one line, what did you do?' })
  console.log(second.text)
} finally {
  await agent.close()
}

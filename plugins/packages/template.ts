export const SDK_FOLDER = '.dscode-sdk'

export const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`

/** The files of a new plugin project, by name. */
export function projectFiles({ id, tool }: { id: string; tool: string }): Record<string, string> {
  return {
    'package.json': json({
      name: id,
      version: '0.1.0',
      description: 'A dscode plugin',
      keywords: ['dscode-plugin'],
      type: 'module',
      main: 'index.ts',
      scripts: { test: 'node --test index.test.mjs', typecheck: 'npx --package typescript -- tsc' },
      devDependencies: { dscode: `file:${SDK_FOLDER}` },
    }),
    'tsconfig.json': json({
      compilerOptions: {
        target: 'es2023',
        module: 'nodenext',
        strict: true,
        noEmit: true,
        skipLibCheck: true,
        allowImportingTsExtensions: true,
      },
      include: ['**/*.ts'],
    }),
    '.gitignore': `node_modules/\n${SDK_FOLDER}/\n`,
    'index.ts': `import { definePlugin } from 'dscode/plugin'

export default definePlugin({
  needs: ['tools'],
  setup({ tools }, config: { greeting?: string }) {
    tools.add<{ name: string }>({
      name: '${tool}',
      description: 'Greet someone by name.',
      parameters: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
      // 'write', 'execute' and 'network' need approval.
      effect: 'read',
      run: ({ name }) => \`\${config.greeting ?? 'Hello'}, \${name}!\`,
    })
  },
})
`,
    'index.test.mjs': `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { calls, says, testHost } from 'dscode/testing'

test('the model can call ${tool}', async t => {
  const module = new URL('./index.ts', import.meta.url)
  const host = await testHost({ plugins: [{ module, config: { greeting: 'Welcome' } }] })
  t.after(() => host.close())
  const script = [calls('${tool}', { name: 'world' }), says('Done.')]
  const { toolResults } = await host.exec({ prompt: 'Greet the world.', script })
  assert.equal(toolResults[0].output, 'Welcome, world!')
})
`,
    'README.md': `# ${id}

A plugin for dscode. It needs no build: add this folder, its git URL or the tarball from \`npm pack\`.

\`\`\`sh
dscode plugin add . --dev
dscode tool call ${tool} '{"name":"you"}'
\`\`\`

To test it, run \`npm install && npm test\`. In a fresh clone, or after moving dscode, run \`dscode plugin link\` first.
`,
  }
}

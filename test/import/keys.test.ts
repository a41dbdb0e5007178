import { expect, test } from 'vitest'
import { withoutKeys } from '../../plugins/import/keys.ts'
import { readPrefixRules } from '../../plugins/import/prefix-rules.ts'

const variable = (name = 'DB_TOKEN') => `\${${name}}`

test.each([
  [{ env: { API_KEY: 'hunter2' } }, { env: { API_KEY: variable('DB_API_KEY') } }],
  [{ env: { PGPASSWORD: 123456 } }, { env: { PGPASSWORD: variable('DB_PGPASSWORD') } }],
  [{ headers: { Authorization: 'Bearer hunter2' } }, { headers: { Authorization: `Bearer ${variable()}` } }],
  [
    ['--api-key', 'hunter2'],
    ['--api-key', variable()],
  ],
  [['--token=hunter2'], [`--token=${variable()}`]],
  [
    ['--header', 'X-Api-Key: hunter2'],
    ['--header', `X-Api-Key: ${variable()}`],
  ],
  ['postgres://me:hunter2@host/db', `postgres://me:${variable()}@host/db`],
  ['https://host/mcp?a=1&apiKey=hunter2&b=2', `https://host/mcp?a=1&apiKey=${variable()}&b=2`],
  ['https://host/s/Zm9vYmFyMTIzNDU2Nzg5MGFiY2RlZg/mcp', `https://host/s/${variable()}/mcp`],
  ['{"Authorization": "Bearer hunter2"}', `{"Authorization": "Bearer ${variable()}"}`],
  ['bash(mysql -uroot -phunter2 *)', `bash(mysql -uroot -p${variable()} *)`],
  ['bash(curl -u me:hunter2 localhost)', `bash(curl -u me:${variable()} localhost)`],
  ['curl -s --user "me:hunter2" localhost', `curl -s --user "me:${variable()}" localhost`],
  ["sshpass -p 'hunter 2' ssh -p 22 host", `sshpass -p ${variable()} ssh -p 22 host`],
  ['notify --password hunter2 done', `notify --password ${variable()} done`],
])('a key in %j gives way to a variable', (given, wanted) => {
  expect(withoutKeys(given, 'db').value).toEqual(wanted)
})

test.each([
  ['mysql -P3306 -p shop; mkdir -p out; docker run -u 1000:1000 image'],
  [{ env: { TOKEN: variable('TOKEN'), KEY_FILE: 'key.pem', MAX_TOKENS: '4000', USE_AUTH: 'true' } }],
  [['-y', '@modelcontextprotocol/server-filesystem@2026.8.31', '--no-auth', 'folder', '--auth', '--port', '80']],
  [{ apiKeyEnv: 'OPENAI_API_KEY', model: 'claude-sonnet-4-5-20250929' }],
  [
    [
      'bash(gh auth:*)',
      'bash(gh auth *)',
      'bash(tool --token *)',
      'bash(TOKEN=* make)',
      'curl -H "Authorization: Bearer $TOKEN"',
    ],
  ],
])('%j has no key', given => {
  expect(withoutKeys(given, 'db')).toEqual({ value: given, keys: [] })
})

test("reads Codex's plain rules, and names the lines of the others", () => {
  const text = `# prefix_rule(pattern=["no"])
prefix_rule(pattern=["ls", "*"], decision="allow")
prefix_rule(
    pattern = ['git', ['push', "pull",]],  # why (not
    decision = "prompt", justification = "a # b",
)
if False:
    prefix_rule(pattern=["rm"])
prefix_rule(pattern=["rm"], decision=LEVEL)
prefix_rule(pattern=["bash", "-lc", "a b"])
prefix_rule(["sudo"], decision="forbidden")`
  const { rules, unused } = readPrefixRules(text.replaceAll('\n', '\r\n'))
  expect(rules).toEqual([
    { list: 'allow', rules: ['bash(ls \\* *)'] },
    { list: 'ask', rules: ['bash(git push *)', 'bash(git pull *)'] },
    { list: 'deny', rules: ['bash(sudo *)'] },
  ])
  expect(unused.map(line => line.split(':')[0])).toEqual(['line 7', 'line 8', 'line 9', 'line 10'])
})

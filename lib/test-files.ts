const TEST_FOLDER = /^(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|e2e|.+[._-]tests?)$/i
const TEST_NAMES = [
  /^(tests?|conftest)\.\w+$/i,
  /^test_/i,
  /[._-](tests?|specs?)\.[\w.]+$/i,
  // As Java, C#, Swift and PHP name them. The capital tells `ParserTest.java` from `Contest.java`.
  /[a-z\d](Tests?|Spec)\.\w+$/,
  /\.(bats|feature|snap)$/,
]

/** Whether a path, relative and with forward slashes, is by the usual conventions a test or something that tests read. */
export function isTestFile(path: string): boolean {
  // A workflow is often called test.yml.
  if (path.startsWith('.github/')) return false
  const folders = path.split('/')
  const name = folders.pop() ?? ''
  return folders.some(folder => TEST_FOLDER.test(folder)) || TEST_NAMES.some(pattern => pattern.test(name))
}

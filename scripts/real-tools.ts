// What `npm run test:real` needs from public registries. It is fetched here, once, so that the tests use only loopback.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../lib/errors.ts'
import { type Command, install, installNode, installPackage, peersFolder } from './peers.ts'

const [PNPM, UV] = ['10.34.10', '0.13.15']
const [NBFORMAT, SARIF] = ['5.10.4', '1.0.0-beta.0']
const [PYRIGHT, GOPLS, TYPESCRIPT_SERVER, OLD_TYPESCRIPT] = ['1.1.414', '0.20.0', '5.1.3', '5.9.3']
const [HARBOR, RUFF, MYPY] = ['0.26.0', '0.17.8', '2.5.0']
/** No stable release covers the protocol's 2026-07-28 revision yet. */
const MCP_CONFORMANCE = '0.2.0-alpha.12'

export const REAL_TOOLS = {
  pnpm: join(peersFolder(), `pnpm-${PNPM}`),
  uv: join(peersFolder(), `uv-${UV}`),
  nbformat: join(peersFolder(), `nbformat-${NBFORMAT}`),
  pyright: join(peersFolder(), `pyright-${PYRIGHT}`),
  gopls: join(peersFolder(), `gopls-${GOPLS}`),
  typescriptServer: join(peersFolder(), `typescript-language-server-${TYPESCRIPT_SERVER}`),
  mcpConformance: join(peersFolder(), `mcp-conformance-${MCP_CONFORMANCE}`),
  /** The conformance suite needs it. */
  node24: join(peersFolder(), 'node-24'),
  /** For the copy of SARIF's schema that it holds. */
  sarif: join(peersFolder(), `jest-sarif-${SARIF}`),
  /** A Python that is new enough for Harbor. */
  python: join(peersFolder(), 'python-3.12'),
  /** A virtual environment, which also has the linters of integrations/harbor. */
  harbor: join(peersFolder(), `harbor-${HARBOR}`),
  /** Its `repository` holds all that building `MAVEN_PROJECT` downloads. */
  maven: join(peersFolder(), 'maven-artifacts-1'),
}

const plugin = (name: string, version: string): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`

export const MAVEN_PROJECT: Record<string, string> = {
  'pom.xml': `<project><modelVersion>4.0.0</modelVersion>
    <groupId>example</groupId><artifactId>app</artifactId><version>1</version>
    <properties><maven.compiler.release>11</maven.compiler.release></properties>
    <dependencies>
      <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
    </dependencies>
    <build><plugins>
      ${plugin('resources', '3.3.1')}${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}
    </plugins></build></project>`,
  'src/main/java/App.java': 'class App { static int two() { return 2; } }',
  'src/test/java/AppTest.java': `public class AppTest {
    @org.junit.Test public void two() { org.junit.Assert.assertEquals(2, App.two()); } }`,
}

function pipInstall(folder: string, spec: string): void {
  install(folder, ['python3', '-m', 'pip', 'install', '-q', '--target', folder, spec], `pip could not install ${spec}`)
}

function installHarbor(): void {
  const { python, harbor, uv } = REAL_TOOLS
  const create: Command = ['micromamba', 'create', '-qy', '-p', python, '-c', 'conda-forge', 'python=3.12']
  install(python, create, 'micromamba could not install Python 3.12')
  const specs = `harbor==${HARBOR} ruff==${RUFF} mypy==${MYPY}`
  const script = `"$1" venv -q --clear -p "$2" "$3" && "$1" pip install -q -p "$3" ${specs}`
  const paths = [join(uv, 'bin/uv'), join(python, 'bin/python'), harbor]
  install(harbor, ['sh', '-c', script, 'sh', ...paths], 'uv could not install Harbor')
}

function fetchMavenArtifacts(): void {
  const project = `${REAL_TOOLS.maven}-project`
  for (const [path, text] of Object.entries(MAVEN_PROJECT)) {
    mkdirSync(join(project, path, '..'), { recursive: true })
    writeFileSync(join(project, path), text)
  }
  const repository = `-Dmaven.repo.local=${join(REAL_TOOLS.maven, 'repository')}`
  install(REAL_TOOLS.maven, ['mvn', '-q', '-B', '-f', project, repository, 'test'], 'Maven could not fetch its plugins')
}

if (process.argv[1] === import.meta.filename) {
  const steps = [
    () => installPackage(REAL_TOOLS.pnpm, `pnpm@${PNPM}`),
    () => pipInstall(REAL_TOOLS.uv, `uv==${UV}`),
    () => pipInstall(REAL_TOOLS.nbformat, `nbformat==${NBFORMAT}`),
    () => installPackage(REAL_TOOLS.pyright, `pyright@${PYRIGHT}`),
    () =>
      installPackage(
        REAL_TOOLS.typescriptServer,
        `typescript-language-server@${TYPESCRIPT_SERVER}`,
        `typescript@${OLD_TYPESCRIPT}`,
      ),
    // Debian's is years older than any Go that it would have to read.
    () =>
      install(
        REAL_TOOLS.gopls,
        ['micromamba', 'create', '-qy', '-p', REAL_TOOLS.gopls, '-c', 'conda-forge', '--no-deps', `gopls=${GOPLS}`],
        'micromamba could not install gopls',
      ),
    () => installPackage(REAL_TOOLS.sarif, `@microsoft/jest-sarif@${SARIF}`),
    () => installPackage(REAL_TOOLS.mcpConformance, `@modelcontextprotocol/conformance@${MCP_CONFORMANCE}`),
    () => installNode(24),
    installHarbor,
    fetchMavenArtifacts,
  ]
  for (const step of steps) {
    try {
      step()
    } catch (error) {
      // The tests that need it then skip, or fail in CI.
      console.error(messageOf(error))
    }
  }
}

// How the tests of each language of Aider's polyglot exercises are run.
import { shellWord } from '../../../lib/words.ts'

interface Exercise {
  name: string
  /** The test files that its config lists. */
  tests: string[]
  /** An installed `node_modules`, in the exercise or above it. */
  packages: string | undefined
}

export interface Language {
  /** Files that hold tests or their cases, though the config does not list them as tests. */
  alsoTests?: RegExp
  /** Turns on the tests that a student would turn on one by one. */
  enable?(source: string): string
  /** They run once the exercise's files are back in place. */
  commands(exercise: Exercise): string[]
  /** Removes tests and test settings that the agent wrote, which could clash with the real ones or pass in their place. */
  clear?: string
}

const words = (paths: string[]): string => paths.map(shellWord).join(' ')

export const LANGUAGES: Record<string, Language> = {
  cpp: {
    // CMakeLists.txt takes the names of the sources from that of the folder.
    commands: ({ name }) => [
      `source=$(mktemp -d)/${shellWord(name)}`,
      'cp -RP . "$source" && cmake -S "$source" -B "$source.build" -DEXERCISM_RUN_ALL_TESTS=1 || exit',
      'cmake --build "$source.build"',
    ],
  },
  go: { alsoTests: /_test\.go$/, clear: "find . -name '*_test.go' -delete", commands: () => ['go test ./...'] },
  java: {
    alsoTests: /^src\/test\//,
    enable: source => source.replace(/^[ \t]*@Disabled\b.*\r?\n/gm, ''),
    clear: '[ -L src ] || rm -rf src/test; rm -rf build .gradle',
    // The wrapper begins by downloading Gradle.
    commands: () => [
      'if command -v gradle >/dev/null; then gradle --no-daemon test; else sh gradlew --no-daemon test; fi',
    ],
  },
  javascript: {
    enable: source => source.replace(/\bx(test|it|describe)\(/g, '$1('),
    clear: "rm -rf node_modules jest.config.*; find . '(' -name '*.spec.js' -o -name '*.test.js' ')' -delete",
    commands: ({ packages }) => [...(packages ? [`ln -s ${shellWord(packages)} node_modules`] : []), 'npm test'],
  },
  python: {
    clear: 'rm -rf conftest.py pytest.ini .pytest.ini pyproject.toml setup.cfg tox.ini',
    commands: ({ tests }) => [`pytest ${words(tests)}`],
  },
  rust: {
    clear: 'rm -rf tests',
    // Without a network, cargo can still use the crates that the user has.
    commands: () => [
      'CARGO_NET_RETRY=0 cargo fetch --quiet 2>/dev/null || export CARGO_NET_OFFLINE=true',
      'cargo test -- --include-ignored',
    ],
  },
}

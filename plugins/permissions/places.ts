import { existsSync } from 'node:fs'
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path'
import { isInside, realOrGiven, userHome } from '../../lib/real-path.ts'

const words = (text: string): string[] => text.trim().split(/\s+/)

const SYSTEM = words(`
  /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /nix /snap /home/linuxbrew/.linuxbrew
  /System/Library /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app`)

const TOOLCHAINS = words(`
  .nvm .volta .fnm .bun .deno .asdf .nodenv .npm-global .cargo .rustup .pyenv .rbenv .rvm .gem .sdkman .jenv .goenv
  .ghcup .opam .dotnet .nix-profile .linuxbrew go/bin go/pkg sdk miniconda3 anaconda3 miniforge3 micromamba
  .local/bin .local/lib .local/pipx .local/share/fnm .local/share/mise .local/share/pipx .local/share/pnpm
  .local/share/uv/python .local/share/uv/tools .local/share/virtualenvs .virtualenvs`)

const TOOLCHAIN_VARIABLES = words(`
  CARGO_HOME RUSTUP_HOME NVM_DIR VOLTA_HOME PNPM_HOME PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX GOROOT JAVA_HOME`)

/** Programs in a folder of one of these names need the rest of its parent, if that holds the companion. */
const COMPANIONS = new Map([
  ['bin', 'lib'],
  ['shims', 'versions'],
  ['.bin', '../node_modules'],
])

const SKILLS = ['.agents/skills', '.claude/skills', '.codex/skills']

const SYSTEM_CREDENTIALS = words('/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /run/secrets')

const CREDENTIALS = words(`
  .ssh .gnupg .netrc .git-credentials .pgpass .my.cnf .password-store .vault-token .local/share/keyrings
  Library/Keychains .aws .azure .kube .oci .boto .s3cfg .docker .terraformrc .terraform.d .pulumi/credentials.json
  .npmrc .yarnrc .yarnrc.yml .bunfig.toml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml
  .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .composer/auth.json .nuget/NuGet
  .cache/huggingface/token .cache/huggingface/stored_tokens .local/share/uv/credentials
  .dscode .deepcode .dsh .claude .claude.json .codex .gemini .qwen .pi .cursor .continue .copilot .aider.conf.yml
  .local/share/opencode`)

const CREDENTIALS_IN_CONFIG = words(`
  gcloud gh hub glab-cli git/credentials doctl rclone op containers/auth.json helm pip pypoetry/auth.toml
  composer/auth.json github-copilot opencode`)

const CREDENTIAL_VARIABLES = words(`
  AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG
  AZURE_CONFIG_DIR KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR GNUPGHOME NETRC NPM_CONFIG_USERCONFIG CODEX_HOME
  CLAUDE_CONFIG_DIR`)

export function credentialPaths(dscodeHome: string): string[] {
  const { XDG_CONFIG_HOME, CARGO_HOME } = process.env
  const configFolders = [join(userHome(), '.config'), ...(XDG_CONFIG_HOME ? [XDG_CONFIG_HOME] : [])]
  const paths = [
    dscodeHome,
    ...SYSTEM_CREDENTIALS,
    ...CREDENTIALS.map(path => join(userHome(), path)),
    ...configFolders.flatMap(folder => CREDENTIALS_IN_CONFIG.map(path => join(folder, path))),
    ...(CARGO_HOME ? [join(CARGO_HOME, 'credentials'), join(CARGO_HOME, 'credentials.toml')] : []),
    ...pathsIn(CREDENTIAL_VARIABLES).filter(path => !isInside('/dev', path)),
  ]
  // Following a missing path is slow, and one under the real home is almost always its own real path.
  return [...new Set(paths.map(path => (existsSync(path) || path === dscodeHome ? realOrGiven(path) : path)))]
}

/** The system folders, toolchains and skills that exist on this machine. */
export function installedPaths({ dscodeHome, hidden }: { dscodeHome: string; hidden: string[] }): string[] {
  const present = (paths: string[]): string[] => paths.filter(existsSync).map(realOrGiven)
  const inHome = (path: string): string => join(userHome(), path)
  const programFolders = present([...pathsIn(['PATH']), dirname(process.execPath)])
  const toolchains = [
    ...present([...TOOLCHAINS.map(inHome), ...pathsIn(TOOLCHAIN_VARIABLES)]),
    ...programFolders.map(installationOf),
  ].filter(path => !isInside(path, userHome()) && !hidden.some(secret => isInside(secret, path)))
  const outermost = [...new Set([...present(SYSTEM), ...toolchains])].filter(
    (path, _, all) => !all.some(other => other !== path && isInside(other, path) && !isInside(other, userHome())),
  )
  return [...outermost, ...present([...SKILLS.map(inHome), join(dscodeHome, 'skills')])]
}

/** `~/.local` has the shape of an installation too, but holds private data. */
function installationOf(folder: string): string {
  const prefix = dirname(folder)
  const isShared = isInside(prefix, join(userHome(), '.local'))
  const companion = COMPANIONS.get(basename(folder))
  return companion && !isShared && existsSync(join(prefix, companion)) ? prefix : folder
}

function pathsIn(variables: string[]): string[] {
  return variables.flatMap(name => process.env[name]?.split(delimiter) ?? []).filter(isAbsolute)
}

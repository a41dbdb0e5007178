import { writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { isFolder, textOrNothing } from '../../../lib/peek.ts'
import type { Additions, Setting } from './additions.ts'

const NOT_PROXIED = 'localhost|127.*|[::1]'
const OWN = 'users-own'
const PLAIN_ADDRESS = /^https?:\/\/[^\s@?$<]+$/

/** The JVM ignores `HTTPS_PROXY` and `HOME`, and Maven and Gradle have settings of their own. */
export function jvmAdditions({ folder, cache, proxyPort, isWritable }: Setting): Additions {
  const { env } = process
  const home = propertyOf('user.home') ?? homedir()
  const settings = textOrNothing(join(home, '.m2/settings.xml')).replace(/<!--.*?-->/gs, '')
  const configured = elementsOf('localRepository', settings)[0]?.replace(/^(\$\{user\.home\}|~)/, home)
  const repository = propertyOf('maven.repo.local') ?? configured ?? join(home, '.m2/repository')
  const isBorrowed = isFolder(repository) && !isWritable(repository)
  const file = join(folder, 'maven-settings.xml')
  writeFileSync(file, mavenSettings({ users: settings, borrowed: isBorrowed ? repository : undefined, proxyPort }))
  const gradle = join(env.GRADLE_USER_HOME || join(home, '.gradle'), 'caches')
  const hasGradle = isFolder(join(gradle, 'modules-2'))
  const proxy = ['http', 'https'].flatMap(scheme => [
    `-D${scheme}.proxyHost=127.0.0.1`,
    `-D${scheme}.proxyPort=${proxyPort}`,
  ])
  const forJvm = [
    ...proxy,
    `-Dhttp.nonProxyHosts=${NOT_PROXIED}`,
    `-Duser.home=${home}`,
    `-Dmaven.repo.local=${isWritable(repository) ? repository : join(cache, 'maven/repository')}`,
    '-Daether.offline.protocols=file',
  ]
  const options = forJvm.map(option => (/\s/.test(option) ? `"${option}"` : option))
  return {
    env: {
      JAVA_TOOL_OPTIONS: [env.JAVA_TOOL_OPTIONS ?? '', ...options].join(' ').trim(),
      ...(env.MAVEN_OPTS && { MAVEN_OPTS: env.MAVEN_OPTS.replace(/-Dmaven\.repo\.local=\S+/, '') }),
      // There no link can stand in for the settings. Maven 3.9 reads this.
      ...(process.platform === 'darwin' && { MAVEN_ARGS: `${env.MAVEN_ARGS ?? ''} --settings ${file}`.trim() }),
      ...(hasGradle && { GRADLE_RO_DEP_CACHE: gradle }),
    },
    links: { [join(home, '.m2/settings.xml')]: file },
    readable: [...(isBorrowed ? [repository] : []), ...(hasGradle ? [join(gradle, 'modules-2')] : [])],
  }
}

function propertyOf(name: string): string | undefined {
  const words = `${process.env.JAVA_TOOL_OPTIONS ?? ''} ${process.env.MAVEN_OPTS ?? ''}`.split(/\s+/)
  return words.findLast(word => word.startsWith(`-D${name}=/`))?.slice(`-D${name}=`.length)
}

/**
 * The user's mirrors without their logins, and the proxy. Maven must write to its local repository, so the user's is
 * given as a remote one on disk, which it asks first, even offline.
 */
function mavenSettings({
  users,
  borrowed,
  proxyPort,
}: {
  users: string
  borrowed?: string
  proxyPort: number
}): string {
  const mirrors = elementsOf('mirror', users).flatMap(mirror => {
    const [id, url = '', mirrorOf] = ['id', 'url', 'mirrorOf'].map(name => elementsOf(name, mirror)[0])
    return PLAIN_ADDRESS.test(url)
      ? [`<mirror><id>${id}</id><url>${url}</url><mirrorOf>!${OWN},${mirrorOf}</mirrorOf></mirror>`]
      : []
  })
  const proxies = ['http', 'https'].map(
    scheme =>
      `<proxy><id>${scheme}</id><protocol>${scheme}</protocol><host>127.0.0.1</host><port>${proxyPort}</port><nonProxyHosts>${NOT_PROXIED}</nonProxyHosts></proxy>`,
  )
  const unchecked = '<checksumPolicy>ignore</checksumPolicy><updatePolicy>always</updatePolicy>'
  const source =
    borrowed &&
    `<id>${OWN}</id><url>${pathToFileURL(borrowed).href.replaceAll('&', '&amp;')}</url><releases>${unchecked}</releases><snapshots>${unchecked}</snapshots>`
  const profile = source && [
    `<profiles><profile><id>${OWN}</id>`,
    `<repositories><repository>${source}</repository></repositories>`,
    `<pluginRepositories><pluginRepository>${source}</pluginRepository></pluginRepositories>`,
    `</profile></profiles><activeProfiles><activeProfile>${OWN}</activeProfile></activeProfiles>`,
  ]
  return [
    '<settings>',
    '<mirrors>',
    ...mirrors,
    '</mirrors>',
    '<proxies>',
    ...proxies,
    '</proxies>',
    ...(profile || []),
    '</settings>\n',
  ].join('\n')
}

/** The content of each element of this name, still escaped. */
function elementsOf(name: string, xml: string): string[] {
  return [...xml.matchAll(new RegExp(`<${name}>(.*?)</${name}>`, 'gs'))].map(([, content = '']) => content.trim())
}

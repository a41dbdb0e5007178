import { basename, dirname, join, relative } from 'node:path'
import { claudeHome, codexHome } from '../../lib/claude-places.ts'
import { FrontMatter } from '../../lib/front-matter.ts'
import { type Hides, markdownUnder, ON_DISK, type PromptFiles, problemOf, projectPath } from '../../lib/prompt-file.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import { foldersFromTop, readableTop } from '../../lib/repository.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { CommandPlace } from './api.ts'
import type { Dependencies } from './dependencies.ts'

const FOLDER_DEPTH = 6
const USED_FIELDS = ['description', 'argument-hint', 'arguments', 'disable-model-invocation', 'user-invocable']

interface Place extends CommandPlace {
  scope: 'user' | 'project' | 'plugin' | 'codex'
}

export interface CommandFile extends Pick<Place, 'scope' | 'prefix' | 'variables'> {
  /** With its subfolders, as in `git:commit`, and without its prefix. */
  name: string
  file: string
  /** Where its unused fields are noted. */
  folder: string
  description: string
  usage: string | undefined
  /** The names of its positions, in order. */
  argumentNames: string[]
  body: string
  unused: string[]
}

export interface Found {
  /** In order of precedence. */
  files: CommandFile[]
  problems: string[]
  /** The project has commands, which stay off. */
  isUntrusted: boolean
}

interface View {
  workspace: string
  hides?: Hides
}

export async function discover(deps: Dependencies, view: View): Promise<Found> {
  const disk = (await deps.textReview?.acceptedFiles(view.workspace)) ?? ON_DISK
  const found: Found = { files: [], problems: [], isUntrusted: false }
  const seen = new Set<string>()
  const skip = (error: unknown): void =>
    void found.problems.push(`Skipped a command: ${problemOf(error, view.workspace)}`)

  async function take(place: Place): Promise<void> {
    const files = place.file ? [place.file] : place.folder ? markdownUnder(place.folder, disk, FOLDER_DEPTH) : []
    if (files.length > 0 && place.scope === 'project' && !deps.trust.isTrusted(deps.host.workspace)) {
      found.isUntrusted = true
      return
    }
    for (const file of files) await takeFile(file, place).catch(skip)
  }

  async function takeFile(file: string, place: Place): Promise<void> {
    const real = await admit(file, place, { ...view, disk })
    const command = await readCommand(file, place, disk.read(real))
    // One folder is often linked into the places of several agents.
    if (!command || seen.has(`${command.name} ${real}`)) return
    seen.add(`${command.name} ${real}`)
    found.files.push(command)
  }

  for (const place of await placesFor(deps, view.workspace)) await take(place).catch(skip)
  return found
}

/** As in Claude Code, the user's own come first, so that no repository changes what a familiar command does. */
async function placesFor({ sources }: Dependencies, workspace: string): Promise<Place[]> {
  const home = userHome()
  const projects = foldersFromTop(workspace).filter(folder => folder !== home)
  const added = (await Promise.all([...sources].map(source => source()))).flat()
  const places = (scope: 'user' | 'project', folders: string[]): Place[] =>
    folders.map(folder => ({ folder: join(folder, 'commands'), scope, prefix: scope }))
  return [
    ...places('user', [join(home, '.agents'), claudeHome()]),
    ...projects.reverse().flatMap(folder => places('project', [join(folder, '.agents'), join(folder, '.claude')])),
    { folder: join(codexHome(), 'prompts'), scope: 'codex', prefix: 'prompts' },
    ...added.map((place): Place => ({ ...place, scope: 'plugin' })),
  ]
}

/** The file's real path. Only the user's own may be a link to anywhere. */
async function admit(file: string, { scope, folder }: Place, view: View & { disk: PromptFiles }): Promise<string> {
  if (scope === 'project') return projectPath({ ...view, path: file, workspace: readableTop(view.workspace) })
  const real = view.disk.realPath(file)
  if (scope === 'plugin' && !isInside(view.disk.realPath(folder ?? dirname(file)), real)) {
    throw new Error(`${file} leads out of its folder.`)
  }
  return real
}

/** Undefined if the file says that it is not for the user. */
async function readCommand(file: string, place: Place, text: string): Promise<CommandFile | undefined> {
  const matter = await FrontMatter.read({ text, file })
  if (matter.flag('user-invocable') === false) return undefined
  const description = matter.text('description') || matter.body.match(/[^\s#].*/)?.[0]
  if (!description) throw new Error(`${file} is empty.`)
  const folder = place.folder ?? dirname(file)
  const path = place.file ? basename(file) : relative(folder, file)
  const name = path
    .slice(0, -'.md'.length)
    .normalize()
    .replaceAll('/', ':')
    .replace(/[\s\p{C}]+/gu, '-')
  return {
    ...place,
    name,
    file,
    folder,
    description: oneLine(description, 200),
    usage: oneLine(matter.text('argument-hint'), 100) || undefined,
    argumentNames: matter.list('arguments') ?? [],
    body: matter.body || description,
    unused: matter.keysBesides(matter.text('name') === name ? [...USED_FIELDS, 'name'] : USED_FIELDS),
  }
}

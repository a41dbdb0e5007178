import { EventEmitter, once } from 'node:events'
import { basename, extname, join } from 'node:path'
import { type MessageConnection, ResponseError } from 'vscode-jsonrpc/node'
import type { LanguageServer } from '../../lib/language-servers.ts'
import { isFile } from '../../lib/peek.ts'
import type { Problem } from '../../lib/problems.ts'
import { isRecord } from '../../lib/records.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { FileChange } from './files.ts'
import * as protocol from './protocol.ts'

const TSSERVER = 'typescript.tsserverRequest'
/** The protocol's codes for a request that was overtaken by a change, and may be sent again. */
const OVERTAKEN = [-32800, -32801, -32802]
const RETRIES = 3
/** A report that names no version may be a part of the whole, so it counts only once no other has followed it. */
const QUIET_MS = 750

interface Document {
  text: string
  version: number
  pushed?: { problems: Problem[]; isFinal: boolean }
}

/** Speaks the protocol with one server: tells it of texts, and gets errors that are about just those texts. */
export class Client {
  readonly #rpc: MessageConnection
  readonly #server: LanguageServer
  readonly #root: string
  readonly #documents = new Map<string, Document>()
  /** Emits a document's path when there is news of it. */
  readonly #news = new EventEmitter()
  #mode: 'push' | 'pull' | 'tsserver' = 'push'
  #version = 0
  #namesVersions = false

  constructor(rpc: MessageConnection, server: LanguageServer, root: string) {
    this.#rpc = rpc
    this.#server = server
    this.#root = root
  }

  async initialize(): Promise<void> {
    const rootUri = protocol.uriOf(this.#root)
    const workspaceFolders = [{ uri: rootUri, name: basename(this.#root) }]
    this.#rpc.onNotification('textDocument/publishDiagnostics', params => this.#hear(params))
    this.#rpc.onRequest('client/registerCapability', params => this.#register(params))
    this.#rpc.onRequest('workspace/workspaceFolders', () => workspaceFolders)
    this.#rpc.onRequest('workspace/configuration', params =>
      protocol.wantedSettings.parse(params).items.map(({ section }) => this.#setting(section)),
    )
    this.#rpc.onRequest(method => (method === 'workspace/applyEdit' ? { applied: false } : null))
    this.#rpc.listen()
    const { initializationOptions } = this.#server
    // A server would not find the Host's process from within its sandbox, and would leave.
    const params = {
      processId: null,
      rootUri,
      workspaceFolders,
      initializationOptions,
      capabilities: protocol.CAPABILITIES,
    }
    const { capabilities } = protocol.initialized.parse(await this.#request('initialize', params))
    if (capabilities.diagnosticProvider) this.#mode = 'pull'
    // typescript-language-server pushes in parts and with no version, but lets its tsserver be asked.
    else if (capabilities.executeCommandProvider?.commands.includes(TSSERVER)) this.#mode = 'tsserver'
    this.#notify('initialized', {})
  }

  /** Opens a document, or changes it. */
  setText(path: string, text: string): void {
    const earlier = this.#documents.get(path)
    if (earlier?.text === text) return
    const textDocument = { uri: protocol.uriOf(path), version: ++this.#version }
    this.#documents.set(path, { text, version: textDocument.version })
    const languageId = this.#server.extensions[extname(path)]
    if (earlier) this.#notify('textDocument/didChange', { textDocument, contentChanges: [{ text }] })
    else this.#notify('textDocument/didOpen', { textDocument: { ...textDocument, languageId, text } })
  }

  close(path: string): void {
    if (this.#documents.delete(path))
      this.#notify('textDocument/didClose', { textDocument: { uri: protocol.uriOf(path) } })
  }

  async filesChanged(changes: FileChange[]): Promise<void> {
    if (changes.length === 0) return
    const events = changes.map(({ path, type }) => ({ uri: protocol.uriOf(path), type }))
    this.#notify('workspace/didChangeWatchedFiles', { changes: events })
    // tsserver watches by itself, and hears too late.
    const isNews = changes.some(({ path }) => !this.#documents.has(path))
    if (this.#mode === 'tsserver' && isNews) await this.#askTsserver('reloadProjects', {})
  }

  /** The errors of an open document, given all that the server has been told so far. */
  async errorsOf(path: string): Promise<Problem[]> {
    const uri = protocol.uriOf(path)
    const pushed = this.#mode === 'push' && (await this.#provokePush(path))
    if (pushed) return pushed
    if (this.#mode !== 'tsserver') {
      return protocol.pulled.parse(await this.#request('textDocument/diagnostic', { textDocument: { uri } })).items
    }
    const kinds = ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync']
    const answers = await Promise.all(kinds.map(kind => this.#askTsserver(kind, { file: uri })))
    return answers.flatMap(answer => protocol.tsserverErrors.parse(answer))
  }

  async find(what: 'definition' | 'references', { path, ...position }: protocol.Place): Promise<protocol.Place[]> {
    const context = what === 'references' ? { includeDeclaration: false } : undefined
    const params = { textDocument: { uri: protocol.uriOf(path) }, position, context }
    // Some servers refuse a position that holds no symbol.
    return protocol.places.parse(await this.#request(`textDocument/${what}`, params).catch(nullIfRefused))
  }

  /**
   * A server need not push when nothing has changed, and what it has pushed may be from before a change elsewhere. So
   * the document is opened anew. Undefined if the server turns to being asked instead.
   */
  async #provokePush(path: string): Promise<Problem[] | undefined> {
    const text = this.#documents.get(path)?.text ?? ''
    this.close(path)
    // Any answer, even a refusal, comes after what the server had to say of the closed document.
    await this.#request('$/dscode/barrier', {}).catch(nullIfRefused)
    this.setText(path, text)
    while (this.#mode === 'push') {
      const pushed = this.#documents.get(path)?.pushed
      if (pushed?.isFinal) return pushed.problems
      const news = once(this.#news, path)
      if (!pushed) await news
      else if ((await within(QUIET_MS, news)) === TIMED_OUT) return pushed.problems
    }
    return undefined
  }

  #hear(params: unknown): void {
    const { data } = protocol.pushed.safeParse(params)
    const path = data && protocol.pathOf(data.uri)
    const document = path && this.#documents.get(path)
    if (!document || (data.version ?? document.version) !== document.version) return
    const isFinal = data.version === document.version
    if (isFinal) this.#namesVersions = true
    // From a server that names versions, a report without one is about a closed document.
    else if (this.#namesVersions) return
    document.pushed = { problems: data.diagnostics, isFinal }
    this.#news.emit(path)
  }

  #register(params: unknown): null {
    if (protocol.registrations.parse(params).registrations.some(({ method }) => method === 'textDocument/diagnostic')) {
      this.#mode = 'pull'
      for (const path of this.#documents.keys()) this.#news.emit(path)
    }
    return null
  }

  #setting(section: string | null | undefined): unknown {
    const pythonPath = join(this.#root, '.venv/bin/python')
    const settings = { ...(isFile(pythonPath) && { python: { pythonPath } }), ...this.#server.settings }
    const keys = section ? section.split('.') : []
    return keys.reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), settings) ?? null
  }

  #askTsserver(command: string, args: object): Promise<unknown> {
    return this.#request('workspace/executeCommand', { command: TSSERVER, arguments: [command, args] })
  }

  async #request(method: string, params: object, retries = RETRIES): Promise<unknown> {
    try {
      return await this.#rpc.sendRequest(method, params)
    } catch (error) {
      if (retries === 0 || !(error instanceof ResponseError && OVERTAKEN.includes(error.code))) throw error
      return this.#request(method, params, retries - 1)
    }
  }

  #notify(method: string, params: object): void {
    this.#rpc.sendNotification(method, params).catch(() => {})
  }
}

function nullIfRefused(error: unknown): null {
  if (error instanceof ResponseError) return null
  throw error
}

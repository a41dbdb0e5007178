import { withCommas } from '../../lib/words.ts'
import type { ModelRequest } from './api.ts'
import { asCount, asList, asRecord } from './json.ts'
import { estimateRequest } from './usage.ts'

type Fields = Record<string, unknown>

/** A server on the user's own machine, whose window is whatever it was started with. */
export interface LocalServer {
  /** `get` gives the JSON at a path from the server's root. */
  windowOf(model: string, get: (path: string) => Promise<Fields>): Promise<unknown>
  /** How to make the window larger. */
  remedy: string
}

const records = (list: unknown): Fields[] => asList(list).map(asRecord)

/** By template. Ollama and LM Studio know a model's window only once they have loaded it. */
export const LOCAL_SERVERS: Record<string, LocalServer> = {
  ollama: {
    async windowOf(model, get) {
      const names = [model, `${model}:latest`].map(name => name.toLowerCase())
      const running = records((await get('/api/ps')).models)
      return running.find(entry => names.includes(String(entry.model ?? entry.name).toLowerCase()))?.context_length
    },
    remedy: 'start Ollama with OLLAMA_CONTEXT_LENGTH=64000',
  },
  lmstudio: {
    async windowOf(model, get) {
      const instances = records((await get('/api/v1/models')).models).flatMap(({ key, loaded_instances }) =>
        records(loaded_instances).filter(({ id }) => id === model || key === model),
      )
      const older = async (): Promise<Fields[]> => records((await get('/api/v0/models')).data)
      const loaded = asRecord(instances[0]?.config).context_length
      return loaded ?? (await older()).find(({ id }) => id === model)?.loaded_context_length
    },
    remedy: 'load the model in LM Studio with a context length of 64000',
  },
  llamacpp: {
    async windowOf(model, get) {
      return asRecord((await get(`/props?model=${encodeURIComponent(model)}`)).default_generation_settings).n_ctx
    },
    remedy: 'start llama-server with --ctx-size 64000',
  },
  vllm: {
    windowOf: async (model, get) =>
      records((await get('/v1/models')).data).find(({ id }) => id === model)?.max_model_len,
    remedy: 'start vLLM with --max-model-len 64000',
  },
}

/** dscode's own prompt and a few files fill less than this. */
const SMALL_WINDOW = 16_000
/** No tokeniser counts real text at less than this share of the estimate, and most count above the second. */
const SHARES = { impossible: 0.55, unusual: 0.8 }
const SMALLEST_CUT_PROMPT = 2000

export function adviceOnWindow({ remedy }: LocalServer, model: string, window: number): string | undefined {
  if (window >= SMALL_WINDOW) return undefined
  return `The server gives ${model} a window of only ${withCommas(window)} tokens. For more, ${remedy}.`
}

/** The one sign of a prompt that was cut in silence is a count far below what was sent. */
export function wasCut(request: ModelRequest, counted: unknown, window: number | undefined): boolean {
  // A chat template may leave out past reasoning, and count an image as anything.
  const messages = request.messages.map(({ content }) => ({
    content: content.filter(({ type }) => type === 'text' || type === 'call'),
  }))
  const [sent, read] = [estimateRequest({ ...request, messages }), asCount(counted)]
  if (!read || sent < SMALLEST_CUT_PROMPT) return false
  if (!window) return read < sent * SHARES.impossible
  return sent > window && read <= window && read < sent * SHARES.unusual
}

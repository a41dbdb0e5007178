/** One answer of the model: text as its deltas, or a shell command. */
export type Reply = { deltas: string[] } | { command: string }

/** How a contestant's API writes a reply: as the whole body of an event stream. */
export type Wire = (reply: Reply, index: number) => string

const event = (data: object): string => `data: ${JSON.stringify(data)}\n\n`

/** Chat Completions, with the shell tool `bash({command})`. */
export const chatWire: Wire = (reply, index) => {
  const chunk = (delta: object, finish: string | null = null, usage?: object): string => {
    const choices = [{ index: 0, delta, finish_reason: finish }]
    return event({ id: `r${index}`, object: 'chat.completion.chunk', choices, usage })
  }
  const stream = (deltas: object[], finish: string): string =>
    [
      ...[{ role: 'assistant' }, ...deltas].map(delta => chunk(delta)),
      chunk({}, finish, { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 }),
      'data: [DONE]\n\n',
    ].join('')

  if ('deltas' in reply) {
    const deltas = reply.deltas.map(content => ({ content }))
    return stream(deltas, 'stop')
  }
  const call = { name: 'bash', arguments: JSON.stringify({ command: reply.command }) }
  return stream([{ tool_calls: [{ index: 0, id: `call_${index}`, type: 'function', function: call }] }], 'tool_calls')
}

/** The Responses API, with the shell tool `exec_command({cmd})`. */
export const responsesWire: Wire = (reply, index) => {
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 }
  const end = (item: object): string =>
    event({ type: 'response.output_item.done', item }) +
    event({ type: 'response.completed', response: { id: `r${index}`, usage } })

  if ('command' in reply) {
    const args = JSON.stringify({ cmd: reply.command })
    return end({ type: 'function_call', call_id: `call_${index}`, name: 'exec_command', arguments: args })
  }
  const message = { type: 'message', role: 'assistant', id: `m${index}` }
  return [
    event({ type: 'response.output_item.added', item: { ...message, content: [] } }),
    ...reply.deltas.map(delta => event({ type: 'response.output_text.delta', delta })),
    end({ ...message, content: [{ type: 'output_text', text: reply.deltas.join('') }] }),
  ].join('')
}

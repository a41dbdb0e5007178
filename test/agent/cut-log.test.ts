import fc from 'fast-check'
import { expect, test } from 'vitest'
import { callsOf, textOf } from '../../kit/content.ts'
import { Conversation } from '../../plugins/agent/conversation.ts'
import { recover } from '../../plugins/agent/recovery.ts'

const event = (type: string, data = {}) => ({ type, data })
const text = (text: string) => [{ type: 'text', text }]

const call = fc.record({ asks: fc.boolean(), nests: fc.boolean(), adds: fc.boolean() })
const step = fc.record({ calls: fc.array(call, { minLength: 1, maxLength: 3 }), parallel: fc.boolean() })
const turn = fc.record({ startsEpoch: fc.boolean(), steps: fc.array(step, { maxLength: 2 }) })
const logs = fc.array(turn, { minLength: 1, maxLength: 3 }).map(turns => turns.flatMap(eventsOfTurn))

function eventsOfTurn({ startsEpoch, steps }, index) {
  const epoch = event('epoch', { messages: [{ role: 'user', content: text(`Summary ${index}`) }] })
  return [
    event('turn.start'),
    ...(startsEpoch || index === 0 ? [epoch] : []),
    event('user', { content: text(`Prompt ${index}`) }),
    ...steps.flatMap((step, position) => eventsOfStep(step, `${index}.${position}`)),
    event('from-a-later-version'),
    event('assistant', { content: text('Done.') }),
    event('turn.end'),
  ]
}

function eventsOfStep({ calls, parallel }, label) {
  const named = calls.map((call, index) => ({ ...call, id: `${label}.${index}` }))
  const result = id => event('tool.result', { id, ok: true, content: text(`Output ${id}`) })
  const opening = ({ id, asks, nests, adds }) => [
    event('tool.call', { id }),
    ...(asks ? [event('approval.asked', { id }), event('approval.answered', { id })] : []),
    ...(nests ? [event('tool.call', { id: `${id}.inner`, parent: id }), result(`${id}.inner`)] : []),
    ...(adds ? [event('context', { topic: id, text: `Context ${id}` })] : []),
  ]
  return [
    event('assistant', { content: named.map(({ id }) => ({ type: 'call', id })) }),
    ...(parallel
      ? [...named.flatMap(opening), ...named.toReversed().map(({ id }) => result(id))]
      : named.flatMap(call => [...opening(call), result(call.id)])),
  ]
}

/** A session over a list, opened as the next owner opens it. */
function reopen(stored) {
  const log = stored.map((event, index) => ({ ...event, seq: index + 1 }))
  const session = {
    last: ({ type }) => log.findLast(event => event.type === type),
    events: ({ after = 0, types }) => log.slice(after).filter(({ type }) => types.includes(type)),
    notify: data => session.append(event('notice', data)),
    append(event) {
      log.push({ ...event, seq: log.length + 1 })
      conversation.apply(log.at(-1))
    },
  }
  const conversation = Conversation.load(session)
  const sent = [...conversation.messages]
  recover(session, conversation)
  return { log, sent, messages: conversation.messages }
}

const idsOf = (log, type) => log.flatMap(event => (event.type === type ? event.data.id : [])).sort()

test('a log cut at any event folds to a conversation that a provider takes, with nothing lost', () => {
  const property = fc.property(logs, events => {
    for (let cut = 0; cut <= events.length; cut++) {
      const kept = events.slice(0, cut)
      const { log, sent, messages } = reopen(kept)
      expect(messages.slice(0, sent.length), 'the cached prefix').toEqual(sent)

      const order = messages.map(message => message.callId ?? message.role)
      const wanted = messages
        .filter(({ role }) => role !== 'tool')
        .flatMap(({ role, content }) => [role, ...callsOf(content).map(({ id }) => id)])
      expect(order, 'each call has one result, right after it').toEqual(wanted)

      const said = kept
        .slice(kept.findLastIndex(({ type }) => type === 'epoch') + 1)
        .filter(({ data }) => !data.id?.endsWith('inner'))
        .map(({ data }) => data.text ?? textOf(data.content ?? []))
      expect(messages.map(({ content }) => textOf(content))).toEqual(expect.arrayContaining(said.filter(Boolean)))

      expect(idsOf(log, 'approval.answered')).toEqual(idsOf(log, 'approval.asked'))
      expect(idsOf(log, 'tool.result')).toEqual(expect.arrayContaining(idsOf(log, 'tool.call')))
      expect(reopen(log), 'a second resume changes nothing').toEqual({ log, sent: messages, messages })
    }
  })
  fc.assert(property, { seed: 20262, numRuns: 25 })
})

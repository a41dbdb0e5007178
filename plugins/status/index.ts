import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { Registry } from '../../lib/registry.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import type { Session } from '../sessions/api.ts'
import type { Status, StatusField } from './api.ts'

const MAX_LABEL = 30
const MAX_TEXT = 200
const TONES: unknown[] = [undefined, 'good', 'warning', 'bad']

export default definePlugin({
  needs: ['agent', 'secrets'],
  uses: ['processes'],
  provides: ['status'],
  config: z.strictObject({
    /**
     * A shell command whose first line of output is shown as the status line. It runs when you join a session and
     * after each turn or command, for up to 5 s.
     */
    command: z.string().trim().min(1).optional(),
  }),
  async setup({ agent, secrets, processes }, { command }) {
    const declared = new Registry<Pick<StatusField, 'hidesLabel'>>('status field')
    const shown = new WeakMap<Session, StatusField[]>()

    function fieldsOf(session: Session): StatusField[] {
      const fields = shown.get(session) ?? session.last({ type: 'status.fields' })?.data.fields ?? []
      shown.set(session, fields)
      return fields
    }

    function show(session: Session, fields: StatusField[]): void {
      if (session.closed || JSON.stringify(fields) === JSON.stringify(fieldsOf(session))) return
      shown.set(session, fields)
      session.append({ type: 'status.fields', actor: 'plugin:status', data: { fields } })
    }

    const status: Status = {
      add({ label, hidesLabel }) {
        if (typeof label === 'string' && label && label === oneLine(plainText(label), MAX_LABEL))
          return declared.add(label, { hidesLabel })
        throw new Error(`a status field needs a label of one line, with up to ${MAX_LABEL} characters`)
      },
      set({ session, label, text = '', tone }) {
        if (!declared.get(label)) throw new Error(`Declare the field first: status.add({ label: "${label}" }).`)
        if (!TONES.includes(tone)) throw new Error(`A status field's tone is good, warning or bad, not "${tone}".`)
        const others = fieldsOf(session).filter(field => field.label !== label)
        const field = {
          label,
          text: oneLine(secrets.mask(plainText(String(text))), MAX_TEXT),
          tone,
          ...declared.get(label),
        }
        show(session, field.text ? [...others, field].sort((a, b) => (a.label < b.label ? -1 : 1)) : others)
      },
    }
    const stillDeclared = (session: Session): StatusField[] =>
      fieldsOf(session).filter(({ label }) => declared.get(label))
    agent.hooks.open.tap('status', session => show(session, stillDeclared(session)))
    agent.addFacts(session => (fieldsOf(session).length > 0 ? { status: fieldsOf(session) } : {}))
    if (command && processes) (await import('./status-line.ts')).keepStatusLine({ agent, processes, status }, command)
    return { status }
  },
})

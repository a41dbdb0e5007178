import { mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { editExternally } from '../../lib/external-editor.ts'
import { readText } from '../../lib/text-file.ts'
import type { Notes } from './api.ts'
import { type Report, type Target, toJson } from './manage.ts'
import { checkName, stateOf } from './notes.ts'

/** Changes or creates a note, from a file or in the user's editor. */
export function edit(notes: Notes, target: Target, file: string | undefined): Report {
  const note = notes.find(target)
  const address = { name: target.name, scope: note?.scope ?? target.scope ?? 'project' }
  // Before anything is typed.
  checkName(address.name)
  const typed = file === undefined ? editExternally(note?.content ? `${note.content}\n` : '') : readText(file)
  const content = typed.replaceAll('\r\n', '\n').trimEnd()
  if (note && content === note.content && stateOf(note) === 'active') {
    return { json: toJson(note), text: 'Nothing changed.' }
  }
  try {
    const version = notes.save(address, { content, sessionId: null })
    const saved = notes.find(address)
    return {
      json: saved && toJson(saved),
      text: `Saved the ${address.scope} note ${address.name}, version ${version}.`,
    }
  } catch (cause) {
    if (file !== undefined || content === '') throw cause
    const kept = join(mkdtempSync(join(tmpdir(), 'dscode-')), 'note.md')
    writeFileSync(kept, content)
    throw new DscodeError('NOTE_UNSAVED', { message: messageOf(cause), hint: `Your text is in ${kept}.`, cause })
  }
}

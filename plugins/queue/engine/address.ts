import { codeOf, DscodeError, messageOf, usageError } from '../../../lib/errors.ts'

const FORM = 'postgres://USER:PASSWORD@HOST:5432/DATABASE'

/** Where the database is, and how to speak of it without its password. */
export interface Address {
  url: string
  mask(text: string): string
  explain(error: unknown): DscodeError
}

const HINTS: Record<string, string> = {
  '28P01': 'Check the user and the password in DSCODE_QUEUE_URL.',
  '3D000': 'Create that database, or name another in DSCODE_QUEUE_URL.',
  '42501': 'Its user must be allowed to create and use the schema "bullmq".',
  '53300': 'Raise max_connections on the server, or run fewer workers.',
}

export function addressOf(given: string | undefined): Address {
  const url = given?.trim()
  if (!url) throw usageError('DSCODE_QUEUE_URL is not set.', `Set it to your PostgreSQL, as in ${FORM}.`)
  const { host, password, searchParams } = parse(url)
  const secrets = [url, password, decodeURIComponent(password), searchParams.get('password'), process.env.PGPASSWORD]
  const mask = (text: string): string =>
    secrets.reduce<string>((rest, secret) => (secret ? rest.replaceAll(secret, '***') : rest), text)
  return {
    url,
    mask,
    explain(error) {
      if (error instanceof DscodeError) return error
      // A name with several addresses fails with an error for each, and no message of its own.
      const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error)
      return new DscodeError('QUEUE_UNAVAILABLE', {
        message: `Cannot use the queue's database${host && ` at ${host}`}: ${mask(reason).replace(/\.$/, '')}.`,
        hint: HINTS[codeOf(error) ?? ''] ?? 'Check DSCODE_QUEUE_URL, and that PostgreSQL 13 or later runs there.',
      })
    },
  }
}

function parse(url: string): URL {
  try {
    // With a Unix socket, the host may be missing after the user's name, which `URL` refuses.
    const parsed = new URL(url.replace(/@(?=\/)/, '@localhost'))
    decodeURIComponent(parsed.password)
    // With a bare / # or ? in the password, a part of it would pass for the host, and be shown.
    const isSplit =
      parsed.hash !== '' || parsed.pathname.includes('@') || (!parsed.pathname && parsed.search.includes('@'))
    if (/^postgres(ql)?:\/\//.test(url) && !isSplit) return parsed
  } catch {}
  const hint = `Write it as ${FORM}, and percent-encode any of / ? # % in the password.`
  throw usageError('DSCODE_QUEUE_URL is not a PostgreSQL URL.', hint)
}

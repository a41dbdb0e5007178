import * as z from 'zod'

// zod would compile each schema on its first use, which costs more than the few values that a schema meets here.
z.config({ jitless: true })

interface StandardIssue {
  readonly message: string
  readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined
}

type StandardResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] }

/** A zod schema, or any other that follows the Standard Schema convention. A plugin may bring its own copy of zod. */
export interface Schema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>
    readonly types?: { readonly output: Output } | undefined
    readonly jsonSchema?: { readonly input: (options: { target: 'draft-2020-12' }) => Record<string, unknown> }
  }
}

export type JsonSchema = Record<string, unknown>

export interface Problem {
  path: string[]
  message: string
}

export type Checked<Output> = { value: Output; problems?: undefined } | { problems: Problem[] }

/** The config of a plugin that has none, so that a stray key is reported. */
export const noConfig = z.strictObject({})

export function isSchema(value: object): value is Schema {
  return '~standard' in value
}

export async function check<Output>(schema: Schema<Output>, input: unknown): Promise<Checked<Output>> {
  const result = await schema['~standard'].validate(input)
  return result.issues ? { problems: result.issues.flatMap(toProblems) } : { value: result.value }
}

function toProblems(issue: StandardIssue): Problem[] {
  const path = (issue.path ?? []).map(step => String(typeof step === 'object' ? step.key : step))
  // zod reports unknown keys on their parent. Pointing at each key gives the user its line.
  if ('keys' in issue && Array.isArray(issue.keys)) {
    return issue.keys.map(key => ({ path: [...path, String(key)], message: 'unknown key' }))
  }
  return [{ path, message: issue.message }]
}

export function describeProblems(problems: Problem[]): string {
  const shown = problems.slice(0, 10)
  return shown.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message)).join('; ')
}

/** For a check that cannot wait for `check`. */
export function describeIssues(issues: readonly StandardIssue[]): string {
  return describeProblems(issues.flatMap(toProblems))
}

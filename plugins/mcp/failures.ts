import {
  AuthorizationServerMismatchError,
  InsufficientScopeError,
  OAuthError,
  ProtocolError,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from '@modelcontextprotocol/client'

export function statusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status
  return error instanceof SseError ? error.code : undefined
}

const LOGIN_ERRORS = [UnauthorizedError, OAuthError, InsufficientScopeError, AuthorizationServerMismatchError]

export function needsLogin(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof ProtocolError) return false
  return statusOf(error) === 401 || LOGIN_ERRORS.some(kind => error instanceof kind) || /HTTP 401/.test(error.message)
}

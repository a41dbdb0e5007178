export const TRUST_ADVICE = 'to trust a private authority, set NODE_EXTRA_CA_CERTS'

/** Whether this is the code of an error that no retry will mend, since a certificate was not accepted. */
export function isCertificateFault(code: string): boolean {
  return /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)
}

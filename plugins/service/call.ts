import { connect } from 'node:net'
import { Peer } from '../../client/rpc.ts'
import type { HostService } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { hostSocketPath, withSocketAddress } from '../../lib/unix-socket.ts'
import type { Store } from '../store/api.ts'
import { livingClaim } from './claim.ts'

export interface Dependencies {
  host: HostService
  store: Store
}

function down(): DscodeError {
  return new DscodeError('SERVICE_DOWN', {
    message: 'The service is not running.',
    hint: 'Run "dscode service start".',
  })
}

export async function call(
  { host, store }: Dependencies,
  request: { name: string; parameters?: unknown },
): Promise<unknown> {
  const claim = livingClaim(store)
  if (!claim) throw down()
  const socket = withSocketAddress(hostSocketPath(host.home, claim.hostId), address => connect(address))
  const peer = new Peer(socket, { whenClosed: down() })
  return peer.request(request.name, request.parameters).finally(() => socket.destroy())
}

import { once } from 'node:events'
import { createConnection } from 'node:net'
import { PROTOCOL } from '../../client/wire.ts'
import type { HostService } from '../../host/api.ts'
import { hostSocketPath, withSocketAddress } from '../../lib/unix-socket.ts'
import type { SessionClient } from '../agent/api.ts'
import type { Sessions } from '../sessions/api.ts'
import type { RemoteOpenOptions, RemoteSession } from './api.ts'
import { Channel } from './channel.ts'

type Follower = Parameters<SessionClient['follow']>[0]

interface Target {
  host: HostService
  sessions: Sessions
  hostId: string
  /** `join`: only if that Host has the session open. */
  options: RemoteOpenOptions & { join: boolean }
}

/** The client interface, over a Host's socket. */
export async function connect({ host, sessions, hostId, options }: Target): Promise<RemoteSession> {
  const socket = withSocketAddress(hostSocketPath(host.home, hostId), path => createConnection({ path }))
  await once(socket, 'connect')
  const followers = new Map<number, Follower>()
  let isLeaving = false
  const channel = new Channel(socket, {
    onWarning: text => void (options.join || host.warn(text)),
    onEvent(id, event) {
      const follower = followers.get(id)
      if (!follower) return
      follower.after = event.seq ?? follower.after
      follower.onEvent(event)
    },
  })
  const { sessionId, openedAt, notices } = await channel
    .request<Pick<RemoteSession, 'sessionId' | 'openedAt' | 'notices'>>('open', { ...options, protocol: PROTOCOL })
    .catch(error => {
      socket.destroy()
      throw error
    })

  /** A Host that ends does not wait for a slow client, but the log has what it did not send. */
  function finishFromLog(): void {
    for (const { after, onEvent } of followers.values()) {
      for (const event of sessions.log(sessionId).events({ after })) onEvent(event)
    }
  }

  return {
    sessionId,
    openedAt,
    notices,
    disconnected: channel.closed
      .then(() => (isLeaving ? undefined : finishFromLog()))
      .catch(() => {})
      .then(() => (isLeaving ? undefined : channel.ending)),
    async follow({ after, onEvent }) {
      const id = channel.nextId()
      followers.set(id, { after, onEvent })
      await channel.request('follow', { after }, id)
      return () => {
        if (followers.delete(id)) channel.request('unfollow', { id }).catch(() => {})
      }
    },
    close() {
      isLeaving = true
      followers.clear()
      return channel.close()
    },
    snapshot: () => channel.request('snapshot'),
    transcript: query => channel.request('transcript', query),
    send: message => channel.request('send', message),
    withdraw: message => channel.request('withdraw', message),
    stop: () => channel.request('stop'),
    idle: () => channel.request('idle'),
    answer: answer => channel.request('answer', answer),
    configure: changes => channel.request('configure', changes),
    commands: () => channel.request('commands'),
    command: line => channel.request('command', line),
    mentions: () => channel.request('mentions'),
  }
}

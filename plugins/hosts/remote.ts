import { once } from 'node:events'
import { createConnection } from 'node:net'
import { HOST_ENDED } from '../../client/conversation.ts'
import { Peer, PROTOCOL } from '../../client/rpc.ts'
import type { HostService } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { hostSocketPath, withSocketAddress } from '../../lib/unix-socket.ts'
import type { SessionClient } from '../agent/api.ts'
import type { LiveEvent, SessionEvent, Sessions } from '../sessions/api.ts'
import type { RemoteOpenOptions, RemoteSession } from './api.ts'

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
  let lastFeed = 0
  let isLeaving = false
  const hint = 'All that it finished is saved; resume the session to go on.'
  const peer = new Peer(socket, {
    whenClosed: new DscodeError('HOST_GONE', { message: HOST_ENDED, hint }),
    methods: {
      warning: text => void (options.join || host.warn(String(text))),
      event(params) {
        const { feed, event } = params as { feed: number; event: SessionEvent | LiveEvent }
        const follower = followers.get(feed)
        if (!follower) return
        follower.after = event.seq ?? follower.after
        follower.onEvent(event)
      },
    },
  })
  const opened = await peer
    .request<Pick<RemoteSession, 'sessionId' | 'openedAt' | 'notices'>>('open', { ...options, protocol: PROTOCOL })
    .catch(error => {
      socket.destroy()
      throw error
    })

  /** A Host that ends does not wait for a slow client, but the log has what it did not send. */
  function finishFromLog(): void {
    for (const { after, onEvent } of followers.values()) {
      for (const event of sessions.log(opened.sessionId).events({ after })) onEvent(event)
    }
  }

  return {
    ...opened,
    disconnected: peer.closed
      .then(() => (isLeaving ? undefined : finishFromLog()))
      .catch(() => {})
      .then(() => (isLeaving ? undefined : peer.ending)),
    async follow({ after, onEvent }) {
      const feed = ++lastFeed
      followers.set(feed, { after, onEvent })
      await peer.request('follow', { feed, after })
      return () => void (followers.delete(feed) && peer.notify('unfollow', { feed }))
    },
    close() {
      isLeaving = true
      followers.clear()
      // What has been written still reaches the Host.
      socket.destroySoon()
      return peer.closed
    },
    linger: options => peer.request('linger', options),
    snapshot: () => peer.request('snapshot'),
    transcript: query => peer.request('transcript', query),
    send: message => peer.request('send', message),
    withdraw: message => peer.request('withdraw', message),
    stop: () => peer.request('stop'),
    idle: () => peer.request('idle'),
    answer: answer => peer.request('answer', answer),
    reply: reply => peer.request('reply', reply),
    configure: changes => peer.request('configure', changes),
    commands: () => peer.request('commands'),
    command: line => peer.request('command', line),
    mentions: () => peer.request('mentions'),
  }
}

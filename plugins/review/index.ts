import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type {} from './api.ts'
import type { Dependencies } from './dependencies.ts'

const REVIEWERS_TOOLS = ['bash', 'glob', 'grep', 'lsp', 'read']

export default definePlugin({
  needs: ['agent', 'tools', 'commands', 'models', 'processes', 'secrets'],
  uses: ['permissions'],
  provides: ['codeReview'],
  config: noConfig,
  setup(context) {
    const { tools, commands, permissions } = context
    const deps: Dependencies = { ...context, reviewers: new WeakMap() }
    tools.addSource(session => {
      const tool = deps.reviewers.get(session)
      return tool ? [tool] : []
    })
    tools.hooks.offer.tap('review', (offered, session) => {
      const own = deps.reviewers.get(session)?.name
      // Only the policy keeps a command from writing.
      const allowed = permissions ? REVIEWERS_TOOLS : REVIEWERS_TOOLS.slice(1)
      return own ? offered.filter(({ name }) => name === own || allowed.includes(name)) : offered
    })
    commands.add({
      name: 'review',
      description: 'Review the uncommitted work, a branch or a commit, in a fresh context',
      usage: '[--base BRANCH | --commit SHA] [focus]',
      isFallback: true,
      run: async command => (await import('./slash.ts')).runSlash(deps, command),
    })
    return { codeReview: { run: async options => (await import('./review.ts')).review(deps, options) } }
  },
})

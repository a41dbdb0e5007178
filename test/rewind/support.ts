/** An overlay entry for tests of other things, which it spares a dozen runs of git in each turn that changes files. */
export const NO_SNAPSHOTS = { id: 'rewind', disabled: true }

/** The same as the user's config.yml, among the files of a project. */
export const WITHOUT_SNAPSHOTS = { '../dscode-home/config.yml': JSON.stringify([NO_SNAPSHOTS]) }

/** An overlay entry for tests of other things, which it spares a dozen runs of git in each turn that changes files. */
export const NO_SNAPSHOTS = { id: 'rewind', disabled: true }

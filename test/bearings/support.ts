export const bearingsIn = request => request.messages.find(({ content }) => /^The workspace as/.test(content))?.content

/** So that a busy machine does not decide what git gets to say. */
export const patient = here => here.patch([{ id: 'bearings', config: { waitMs: 60_000 } }])

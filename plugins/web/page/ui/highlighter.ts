import common from 'highlight.js/lib/common'

/** In a file of its own, so that it is fetched only once there is code to show. */
export const highlighter = common

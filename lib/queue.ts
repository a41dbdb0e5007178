// What plugins that never load the queue must know of it.

/** It holds a secret: whoever has the URL can give workers jobs. */
export const QUEUE_URL_VARIABLE = 'DSCODE_QUEUE_URL'

export const QUEUE_NAME = /^\w[\w.-]{0,39}$/
export const QUEUE_NAME_RULE = 'up to 40 letters, digits, dots, hyphens and underscores'

export type Style = (text: string) => string

function attribute(open: number, close: number): Style {
  return text => (text ? `\x1b[${open}m${text}\x1b[${close}m` : '')
}

function colour(code: number): Style {
  return process.env.NO_COLOR ? text => text : attribute(code, 39)
}

export const bold = attribute(1, 22)
export const dim = attribute(2, 22)
export const italic = attribute(3, 23)
export const underline = attribute(4, 24)
export const inverse = attribute(7, 27)
export const struck = attribute(9, 29)

// The terminal's own palette, with no backgrounds, and without the yellow and blue that vanish on light or dark.
// Colour never carries a meaning alone.
export const red = colour(31)
export const green = colour(32)
export const magenta = colour(35)
export const accent = colour(36)

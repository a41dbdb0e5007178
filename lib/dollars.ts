/** What something has cost. Cheap models cost fractions of a cent, which must not read as nothing. */
export function dollars(cost: number): string {
  if (cost > 0 && cost < 0.0001) return 'under $0.0001'
  return `$${cost.toFixed(cost < 1 ? 4 : 2)}`
}

/** A budget, or what has been spent of one, with no trailing zeros. */
export function roundDollars(amount: number, digits = 4): string {
  return `$${Number(amount.toPrecision(digits))}`
}

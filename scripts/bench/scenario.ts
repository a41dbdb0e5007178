import type { Command } from '../peers.ts'
import type { Contestant, ContestantName } from './contestants.ts'
import { median } from './measure.ts'
import { type Model, startModel } from './model.ts'
import { freshPlace, type Place } from './place.ts'

/** The default export of each file in scenarios/. The file's name is its name for `--scenarios`. */
export interface Scenario {
  title: string
  /** Throws if the work was not really done. */
  run(context: Context): Promise<Row[]>
}

export interface Context {
  /** Those that were asked for and can be had. */
  contestants: Contestant[]
  runs: number
  /** Sets a contestant up, until the scenario ends. */
  seat(contestant: Contestant): Promise<Seat>
}

/** A line of the table. A contestant may be left out. */
export interface Row {
  label: string
  unit: 'ms' | 's' | 'MB' | 'KB' | '%' | 'times' | 'connections'
  values: Partial<Record<ContestantName, number>>
}

/** A contestant with a home, a repository and a model of its own. */
export interface Seat extends Place {
  name: ContestantName
  model: Model
  /** With no arguments. */
  command: Command
  /** Opens the terminal UI; run it in a terminal, with this seat's `cwd` and `env`. */
  interactive: Command
  exec(prompt: string): Command
}

export async function takeSeat(contestant: Contestant): Promise<Seat> {
  const command = contestant.command()
  const place = freshPlace()
  const model = await startModel(contestant.wire)
  return {
    ...place,
    env: { ...place.env, ...contestant.configure(place, model.url) },
    name: contestant.name,
    model,
    command,
    interactive: [...command, ...contestant.interactiveArgs],
    exec: prompt => [...command, ...contestant.execArgs, prompt],
    remove() {
      model.close()
      place.remove()
    },
  }
}

export type Samples<T> = Map<ContestantName, T[]>

/** Measures in turn (A B C A B C), so that a machine's drift falls on all alike. */
export async function interleave<T>(
  seats: Seat[],
  runs: number,
  measure: (seat: Seat) => Promise<T>,
): Promise<Samples<T>> {
  const samples: Samples<T> = new Map(seats.map(seat => [seat.name, []]))
  for (let run = 0; run < runs; run++) {
    for (const seat of seats) samples.get(seat.name)?.push(await measure(seat))
  }
  return samples
}

/** Each contestant's median of one figure: the `values` of a row. */
export function medians<T>(samples: Samples<T>, figure: (sample: T) => number | undefined): Row['values'] {
  return Object.fromEntries([...samples].map(([name, list]) => [name, median(list.map(figure))]))
}

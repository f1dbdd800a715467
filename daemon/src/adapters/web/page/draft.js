// A week of steps while it is being edited. Each day has its own, whatever the file grouped together.

/** @import {Step, Target} from './types.js' */
import { DAY_NAMES, WEEKDAYS } from './clock.js'

/** @typedef {{key: number, at: string, target: Target | null, preset: string | null}} DraftStep */

export const MINUTES_A_DAY = 1440
const DAY_IDS = WEEKDAYS.map((name) => name.toLowerCase())

/** @param {{at: string}} step */
export const minuteOf = ({ at }) => Number(at.slice(0, 2)) * 60 + Number(at.slice(3, 5))

/** @param {number} minute */
export const timeOf = (minute) => [Math.floor(minute / 60), minute % 60].map((part) => String(part).padStart(2, '0')).join(':')

/** @param {Omit<DraftStep, 'key'>} step */
const written = ({ at, target, preset }) => (preset === null ? { at, target } : { at, preset })

let lastKey = 0

/**
 * @param {Omit<DraftStep, 'key'>} step
 * @returns {DraftStep}
 */
const copyOf = ({ at, target, preset }) => ({ key: ++lastKey, at, target, preset })

export class Draft {
  #days
  #original

  /** @param {Step[]} steps */
  constructor(steps) {
    this.#days = DAY_IDS.map((id) => steps.filter(({ day }) => day === id).map(copyOf))
    this.#original = JSON.stringify(this)
  }

  get changed() {
    return JSON.stringify(this) !== this.#original
  }

  /** Why it cannot be saved, or nothing. */
  get fault() {
    if (this.#days.flat().length === 0) return 'A schedule needs at least one step.'
    for (const [day, name] of DAY_NAMES.entries()) {
      const twice = this.on(day).find((step, index, steps) => step.at === steps[index + 1]?.at)
      if (twice) return `${name} has two steps at ${twice.at}.`
    }
    return ''
  }

  /**
   * A day's steps, earliest first. Monday is 0.
   * @param {number} day
   */
  on(day) {
    return [...this.#days[day]].sort((one, other) => minuteOf(one) - minuteOf(other))
  }

  /**
   * The step that is still in force when a day begins.
   * @param {number} day
   */
  before(day) {
    return DAY_IDS.flatMap((_, later) => this.on((day + later) % 7)).at(-1)
  }

  /**
   * Puts a step in the middle of the day's longest spell after 06:00, with what is in force there.
   * @param {number} day
   * @param {Target} usual for a week with no steps
   */
  add(day, usual) {
    const steps = this.on(day)
    const edges = [6 * 60, ...steps.map(minuteOf).filter((minute) => minute > 6 * 60), MINUTES_A_DAY]
    const spells = edges.slice(1).map((end, index) => ({ start: edges[index], length: end - edges[index] }))
    const { start, length } = spells.reduce((longest, spell) => (spell.length > longest.length ? spell : longest))
    const minute = Math.floor((start + length / 2) / 15) * 15
    const inForce = steps.filter((step) => minuteOf(step) <= minute).at(-1) ?? this.before(day) ?? { target: usual, preset: null }
    const step = copyOf({ ...inForce, at: timeOf(minute) })
    this.#days[day].push(step)
    return step
  }

  /** @param {DraftStep} step */
  remove(step) {
    this.#days = this.#days.map((steps) => steps.filter((other) => other !== step))
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  copy(from, to) {
    if (from !== to) this.#days[to] = this.on(from).map(copyOf)
  }

  /**
   * @param {number} day
   * @param {number} other
   */
  same(day, other) {
    return JSON.stringify(this.on(day).map(written)) === JSON.stringify(this.on(other).map(written))
  }

  /** The steps as the house file writes them: one for all the days that share it. */
  toJSON() {
    /** @type {Map<string, {days: string[]}>} */
    const steps = new Map()
    for (const [day, id] of DAY_IDS.entries()) {
      for (const step of this.on(day).map(written)) {
        const key = JSON.stringify(step)
        steps.set(key, { days: [...(steps.get(key)?.days ?? []), id], ...step })
      }
    }
    return [...steps.values()]
  }
}

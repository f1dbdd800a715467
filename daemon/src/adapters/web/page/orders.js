// One room's commands. What the user chose is shown at once, and lies over the daemon's state
// until that has caught up, so an update never moves a control back under a finger.

/** @import {Command, Room} from './types.js' */
import { pathOf } from './address.js'
import { Unconfirmed, causeOf, post } from './api.js'
import { predict } from './targets.js'
import { tell } from './toast.js'
import { nameOf } from './words.js'

/**
 * Makes a tap's command when its turn comes, from the room as the commands before it left it. So on
 * a slow link, + after Auto or Boost moves the target that those gave.
 * @typedef {(room: Room) => Command | null} Plan
 */

/** Taps closer together than this become one command. */
const GATHER_MS = 700
/** An event that was sent before a command may arrive after its answer. */
const SETTLE_MS = 1500

/** @type {Set<Orders>} */
const gathering = new Set()

// Locking the phone straight after a tap must not lose it.
document.addEventListener('visibilitychange', () => flushAll())

/** Sends the taps that are being gathered. */
export const flushAll = () => gathering.forEach((orders) => orders.flush())

/** @param {Room} room */
function settingsOf({ mode, target, target_low, target_high, preset, fan_mode, heat_source, holds, planned, next, targets }) {
  return { mode, target, target_low, target_high, preset, fan_mode, heat_source, holds, planned, next, targets }
}

/**
 * @param {Plan[]} taps
 * @returns {Plan}
 */
const together = (taps) => (room) =>
  taps.reduce((/** @type {Command | null} */ sum, tap) => {
    const command = tap(sum ? predict(room, sum) : room)
    return command ? { ...sum, ...command } : sum
  }, null)

export class Orders {
  /** @type {Plan[]} */
  #taps = []
  /** @type {Plan[]} The first is on its way. */
  #waiting = []
  /** @type {Room | null} */
  #answer = null
  /** @type {{settings: string, withdraw: () => void} | null} The room before a command that got no answer. */
  #unconfirmed = null
  #timer = 0
  #room
  #changed

  /**
   * @param {Room} room
   * @param {() => void} changed
   */
  constructor(room, changed) {
    this.#room = room
    this.#changed = changed
  }

  get busy() {
    return this.#taps.length > 0 || this.#waiting.length > 0
  }

  /** The daemon's latest word on the room. */
  get confirmed() {
    return { ...this.#room, ...settingsOf(this.#answer ?? this.#room) }
  }

  /** The room as it will be if every command is obeyed. */
  get expected() {
    return [...this.#waiting, ...this.#taps].reduce((room, plan) => predict(room, plan(room) ?? {}), this.confirmed)
  }

  /** @param {Room} room */
  heard(room) {
    this.#room = room
    if (!this.#unconfirmed || this.#unconfirmed.settings === JSON.stringify(settingsOf(room))) return
    this.#unconfirmed.withdraw()
    this.#unconfirmed = null
  }

  /** @param {Plan} tap */
  gather(tap) {
    this.#taps.push(tap)
    gathering.add(this)
    clearTimeout(this.#timer)
    this.#timer = window.setTimeout(() => this.flush(), GATHER_MS)
    this.#changed()
  }

  flush() {
    if (gathering.delete(this)) this.send(together(this.#taps.splice(0)))
  }

  /** @param {Plan} plan */
  send(plan) {
    this.flush()
    tell('')
    if (this.#waiting.push(plan) === 1) this.#deliverAll()
    this.#changed()
  }

  async #deliverAll() {
    while (this.#waiting.length > 0) {
      const command = this.#waiting[0](this.confirmed)
      this.#waiting[0] = () => command
      if (command) await this.#deliver(command)
      this.#waiting.shift()
      this.#changed()
    }
  }

  /** @param {Command} command */
  async #deliver(command) {
    const settings = JSON.stringify(settingsOf(this.confirmed))
    try {
      const answer = await post(pathOf('rooms', this.#room.id, 'set'), command)
      this.#answer = answer
      setTimeout(() => {
        if (this.#answer === answer) this.#answer = null
        this.#changed()
      }, SETTLE_MS)
    } catch (error) {
      const withdraw = tell(`${nameOf(this.#room)}: ${causeOf(error)}`)
      if (!(error instanceof Unconfirmed)) return
      // The command may have arrived, and only its answer been lost. Events will show that, or already have.
      this.#unconfirmed = { settings, withdraw }
      if (!this.#answer) this.heard(this.#room)
    }
  }
}

// One room's commands. What the user chose is shown at once, and lies over the daemon's state
// until that has caught up, so an update never moves a control back under a finger.

/** @import {Command, Room} from './types.js' */
import { causeOf, post } from './api.js'

/** Taps closer together than this become one command. */
const GATHER_MS = 700
/** An event that was sent before a command may arrive after its answer. */
const SETTLE_MS = 1500

/** @type {Set<Orders>} */
const gathering = new Set()

// Locking the phone straight after a tap must not lose it.
document.addEventListener('visibilitychange', () => gathering.forEach((orders) => orders.flush()))

export class Orders {
  /** Why the last command failed, or nothing. */
  refusal = ''
  /** @type {Command} */
  #gathered = {}
  /** @type {Command[]} */
  #sent = []
  /** @type {Room | null} */
  #answer = null
  #queue = Promise.resolve()
  #timer = 0
  #path
  #changed

  /**
   * @param {string} room
   * @param {() => void} changed
   */
  constructor(room, changed) {
    this.#path = `rooms/${encodeURIComponent(room)}/set`
    this.#changed = changed
  }

  get busy() {
    return gathering.has(this) || this.#sent.length > 0
  }

  /**
   * The room as it will be if every command is obeyed.
   * @param {Room} room
   * @returns {Room}
   */
  over(room) {
    const { mode, target, target_low, target_high, preset, fan_mode, heat_source, until } = this.#answer ?? room
    const settings = { mode, target, target_low, target_high, preset, fan_mode, heat_source, until }
    // Only the daemon knows the targets of another mode, so the mode waits for its answer.
    return Object.assign({ ...room }, settings, ...this.#sent, this.#gathered, { mode })
  }

  /** @param {Command} command */
  gather(command) {
    Object.assign(this.#gathered, command)
    gathering.add(this)
    clearTimeout(this.#timer)
    this.#timer = window.setTimeout(() => this.flush(), GATHER_MS)
    this.#changed()
  }

  flush() {
    if (!gathering.delete(this)) return
    const command = this.#gathered
    this.#gathered = {}
    this.send(command)
  }

  /** @param {Command} command */
  send(command) {
    this.flush()
    this.refusal = ''
    this.#sent.push(command)
    this.#queue = this.#queue.then(() => this.#deliver(command))
    this.#changed()
  }

  dismiss() {
    this.refusal = ''
    this.#changed()
  }

  /** @param {Command} command */
  async #deliver(command) {
    try {
      const answer = await post(this.#path, command)
      this.#answer = answer
      setTimeout(() => {
        if (this.#answer === answer) this.#answer = null
        this.#changed()
      }, SETTLE_MS)
    } catch (error) {
      this.refusal = causeOf(error)
    }
    this.#sent.shift()
    this.#changed()
  }
}

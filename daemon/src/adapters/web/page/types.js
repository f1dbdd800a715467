// The shapes of docs/api.md, for the type checker. No browser loads this file.

/**
 * @typedef {object} House
 * @property {Units} units
 * @property {string} time
 * @property {number | null} outdoors
 * @property {'sensor' | 'forecast' | null} outdoors_source
 * @property {{credit: string, link: string, known_until: string | null} | null} forecast
 * @property {boolean | null} broker
 * @property {string} version
 * @property {Problem[]} problems
 * @property {{power: number | null, mean: number | null, limit: number, until: string} | null} meter
 * @property {Room[]} rooms
 * @property {Plant[]} plants
 * @property {{id: string, summary: string}[]} rules
 * @property {Demo | null} demo
 */

/**
 * @typedef {object} Room
 * @property {string} id
 * @property {string} name
 * @property {string} mode
 * @property {string[]} modes
 * @property {string} action
 * @property {number | null} temperature
 * @property {number | null} humidity
 * @property {number | null} target
 * @property {number | null} target_low
 * @property {number | null} target_high
 * @property {number} min_target
 * @property {number} max_target
 * @property {string} preset
 * @property {string[]} presets
 * @property {string} fan_mode
 * @property {string} heat_source
 * @property {Hold[]} holds
 * @property {Hold[]} planned
 * @property {(Setting & {at: string}) | null} next
 * @property {Record<string, Targets>} targets
 * @property {string[]} alarms
 * @property {Problem[]} problems
 * @property {string} reason
 * @property {Learned | null} learned
 * @property {Thermostat[]} [thermostats]
 * @property {Boiler[]} [boilers]
 * @property {number | null} [bottom_temperature] of a tank
 * @property {string | null} [legionella_at]
 * @property {{from: string, until: string}[]} [heats]
 * @property {boolean} has_fan
 * @property {boolean} has_backup
 * @property {boolean} has_schedule
 * @property {boolean} window_open
 * @property {string | null} plant
 * @property {string} control
 */

/**
 * @typedef {object} Hold
 * @property {number} id
 * @property {string} kind
 * @property {string} by
 * @property {string | null} from
 * @property {string | null} until
 * @property {Setting} sets
 */

/**
 * @typedef {object} Setting
 * @property {string | null} [mode]
 * @property {string | null} [preset]
 * @property {number | null} [target]
 * @property {number | null} [target_low]
 * @property {number | null} [target_high]
 * @property {string} [fan_mode]
 * @property {string} [heat_source]
 * @property {number} [shift]
 */

/**
 * @typedef {object} Learned
 * @property {boolean} has_learned
 * @property {boolean} has_learned_heat
 * @property {boolean} has_learned_cool
 * @property {number} hours
 * @property {boolean} predictions_hold
 * @property {number | null} heat_lift
 * @property {number | null} heat_lag_minutes
 * @property {number | null} cool_lift
 * @property {number | null} cool_lag_minutes
 * @property {number} half_life_hours
 */

/**
 * @typedef {object} Why
 * @property {string} reason
 * @property {{by: string, until: string | null} | null} blocked
 * @property {{name: string, goal: string | null, status: string}[]} desires
 * @property {{desire: string | null, goals: string[], since: string, wakes_at: string | null}[]} intentions
 * @property {string[]} beliefs
 * @property {{time: string, kind: string, text: string}[]} trace
 * @property {{time: string, job: string, on: boolean, state: string, reason: string}[]} switchings
 */

/**
 * @typedef {object} History
 * @property {string} start
 * @property {number} step_seconds
 * @property {Series} temperature
 * @property {Series} target_low
 * @property {Series} target_high
 * @property {Series} outdoors
 * @property {Series} heating
 * @property {Series} cooling
 */

/** @typedef {(number | null)[]} Series */
/** @typedef {'C' | 'F'} Units */
/** @typedef {'target' | 'target_low' | 'target_high'} TargetKey */
/** @typedef {Record<TargetKey, number | null>} Targets */
/** @typedef {number | [number, number]} Target */
/** @typedef {{min_target: number, max_target: number}} Limits */
/** @typedef {Record<string, unknown>} Command */
/** @typedef {{id: string, name: string, reason: string, rooms: string[], relays: {id: string, name: string, job: string, kind: string, on: boolean}[], boilers?: Boiler[]}} Plant */
/** @typedef {{id: string, open: boolean | null, mode: string | null, setpoint: number | null, temperature: number | null}} Thermostat */
/** @typedef {{id: string, setpoint: number | null, flow: number | null, flame: boolean | null}} Boiler */
/** @typedef {{name: string, note: string, status: string, brief: string, on: boolean}} Part */
/** @typedef {{code: string, subject: string, since: string, text: string}} Problem */
/** @typedef {{day: string, at: string, heat: number | null, cool: number | null, preset: string | null, target: Target | null}} Step */
/** @typedef {{id: string | null, edited: boolean, rooms: string[], steps: Step[]}} Schedule */
/** @typedef {{hours: number, kwh: number | null, cost: number | null, unpriced_kwh?: number}} Amount */
/** @typedef {{subject: string, name: string, total: Amount, days: (Amount & {date: string})[]}} Meter */
/** @typedef {{today: string, currency: string | null, meters: Meter[]}} Usage */
/** @typedef {{start: string, end: string, price: number}} PriceSlot */
/** @typedef {{time: string, currency: string | null, price: number | null, known_until: string | null, slots: PriceSlot[]}} Prices */
/** @typedef {{temperature: number, window: boolean | null, plugged: boolean, knob: boolean}} DemoRoom */
/** @typedef {{speed: number, weather: number, rooms: Record<string, DemoRoom>}} Demo */
/** @typedef {{element: HTMLElement, update(house: House): void}} View */

export {}

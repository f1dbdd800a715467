// Relays, thermostats and boilers, in plain words.

/** @import {Boiler, Part, Plant, Room, Thermostat} from './types.js' */
import { capital, degrees, reading, title } from './words.js'

/**
 * @param {string} name
 * @param {string} state such as `open`
 * @param {boolean} on
 * @param {(string | false)[]} facts
 * @returns {Part}
 */
const part = (name, state, on, facts) => ({ name, note: capital(facts.filter(Boolean).join(', ')), status: capital(state), brief: state, on })

/**
 * A radiator valve has no mode, and a unit behind an infrared blaster never says what it does.
 * @param {Thermostat} thermostat
 */
function thermostatState({ open, mode }) {
  if (mode === null) return open === null ? 'not reporting' : open ? 'open' : 'shut'
  if (mode === 'off' && !open) return 'off'
  return open === null ? 'unconfirmed' : open ? 'working' : 'resting'
}

/**
 * @param {string} name
 * @param {Thermostat} thermostat
 */
function thermostatPart(name, thermostat) {
  const { open, mode, setpoint, temperature } = thermostat
  return part(name, thermostatState(thermostat), open === true, [
    setpoint !== null && `set to ${mode ? `${mode} to ` : ''}${degrees(setpoint)}`,
    temperature !== null && `its own sensor reads ${reading(temperature)}`
  ])
}

/**
 * @param {string} name
 * @param {Boiler} boiler
 * @returns {Part}
 */
function boilerPart(name, { setpoint, flow, flame }) {
  const state = flame ? 'burning' : setpoint === null ? 'off' : flame === null ? 'on' : 'not burning'
  const facts = [setpoint === null ? 'asked for no heat' : `asked for water at ${degrees(setpoint)}`, flow !== null && `the water is at ${degrees(flow)}`]
  return { ...part(name, state, flame ?? setpoint !== null, facts), brief: flow === null ? state : `${state}, ${degrees(flow)}` }
}

/** @param {Room} room */
export const roomParts = ({ thermostats = [], boilers = [] }) => [
  ...thermostats.map((one) => thermostatPart(`Thermostat “${title(one.id)}”`, one)),
  ...boilers.map((one) => boilerPart(`Boiler “${title(one.id)}”`, one))
]

/**
 * @param {Plant} plant
 * @param {Room[]} rooms
 */
export function plantParts({ relays, boilers = [] }, rooms) {
  const thermostats = rooms.flatMap((room) => room.thermostats ?? [])
  return relays.map(({ id, name, job, on }) => {
    const boiler = boilers.find((one) => one.id === id)
    if (boiler) return boilerPart(job, boiler)
    const thermostat = thermostats.find((one) => one.id === id)
    if (thermostat) return thermostatPart(job, thermostat)
    return part(job, on ? 'on' : 'off', on, [`Relay “${name}”`])
  })
}

// What each make of valve means by its frames.

/** @import {Act} from './radio.mjs' */

/**
 * @typedef {object} Dialect
 * @property {string} setpoint the name of the value in a frame that sets it
 * @property {number} perDegree
 * @property {Record<string, number>} manual the values that make it regulate at its setpoint, by its own sensor
 * @property {(celsius: number) => Act} reading
 * @property {(celsius: number) => Act[]} knob
 * @property {(isOpen: boolean) => Act[]} position none if it reports no position
 * @property {Act[]} [powerUp] what it holds from the start
 */

/** @type {(values: Record<string, number>) => Act} */
const thermostat = (values) => ({ cluster: 'hvacThermostat', values })

/** @type {Dialect} */
const STANDARD = {
  setpoint: 'occupiedHeatingSetpoint',
  perDegree: 100,
  manual: {},
  reading: (celsius) => thermostat({ localTemp: celsius * 100 }),
  knob: (celsius) => [thermostat({ occupiedHeatingSetpoint: celsius * 100 })],
  position: (isOpen) => [thermostat({ pIHeatingDemand: isOpen ? 80 : 0 })]
}

/** These say who changed the setpoint: 2 is the radio, and 0 a hand. They may say so only after the setpoint. */
const WITH_SOURCE = {
  powerUp: [thermostat({ setpointChangeSource: 2 })],
  knob: (/** @type {number} */ celsius) => [...STANDARD.knob(celsius), thermostat({ setpointChangeSource: 0 })]
}

/** @type {(points: {setpoint: number, reading: number, position: number}, perDegree: number, manual: Record<string, number>) => Dialect} */
const tuya = (points, perDegree, manual) => ({
  setpoint: `dp${points.setpoint}`,
  perDegree,
  manual,
  reading: (celsius) => ({ dp: points.reading, value: celsius * 10 }),
  knob: (celsius) => [{ dp: points.setpoint, value: celsius * perDegree }],
  position: (isOpen) => [{ dp: points.position, value: isOpen ? 75 : 0 }]
})

/** @type {Record<string, Dialect>} */
export const DIALECTS = {
  sonoff: {
    ...STANDARD,
    manual: { systemMode: 4, temperatureSensorSelect: 0, smartTempControl: 0, valveClosingDegree: 100 },
    position: (isOpen) => [thermostat({ runningState: Number(isOpen) })]
  },
  danfoss: { ...STANDARD, ...WITH_SOURCE, setpoint: 'setpoint', manual: { programingOperMode: 0 } },
  bosch: {
    ...STANDARD,
    ...WITH_SOURCE,
    manual: { operatingMode: 1 },
    position: (isOpen) => [thermostat({ heatingDemand: isOpen ? 80 : 0 })]
  },
  // 625 is its mode, and 626 its preset.
  aqara: { ...STANDARD, manual: { 625: 1, 626: 0 }, position: () => [] },
  // In `hostFlags`, bit 0 is always set, bit 2 is the boost, and bit 4 ends "off".
  eurotronic: { ...STANDARD, manual: { hostFlags: 0b10001, trvMode: 2 }, powerUp: [thermostat({ hostFlags: 1 })] },
  // Point 106 forces the valve open or shut, and 4 is the preset.
  tuya: tuya({ setpoint: 2, reading: 3, position: 109 }, 10, { dp106: 0, dp4: 2 }),
  moes: tuya({ setpoint: 2, reading: 3, position: 104 }, 1, { dp1: 1 }),
  avatto: tuya({ setpoint: 4, reading: 5, position: 101 }, 10, { dp2: 1 })
}

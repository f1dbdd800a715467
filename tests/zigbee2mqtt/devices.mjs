// The devices that can be paired, by friendly name. The bridge picks a converter by `model` and `maker`.

/** @typedef {{model: string, maker: string, mains?: boolean, endpoints?: number}} Make */

/** @type {Record<string, Make>} */
export const VALVES = {
  'sonoff valve': { model: 'TRVZB', maker: 'SONOFF' },
  'danfoss valve': { model: 'eTRV0100', maker: 'Danfoss' },
  'bosch valve': { model: 'RBSH-TRV0-ZB-EU', maker: 'BOSCH' },
  'aqara valve': { model: 'lumi.airrtc.agl001', maker: 'LUMI' },
  'eurotronic valve': { model: 'SPZB0001', maker: 'Eurotronic' },
  'tuya valve': { model: 'TS0601', maker: '_TZE200_ckud7u2l' },
  'moes valve': { model: 'TS0601', maker: '_TZE200_b6wax7g0' },
  // Hearth has no profile for this one.
  'avatto valve': { model: 'TS0601', maker: '_TZE200_bvu2wnxz' }
}

/** @type {Make} */
export const THERMOMETER = { model: 'TH01', maker: 'eWeLink' }

/** @type {Record<string, Make>} */
export const BASICS = {
  thermometer: THERMOMETER,
  window: { model: 'DS01', maker: 'eWeLink' },
  plug: { model: 'S26R2ZB', maker: 'SONOFF', mains: true },
  'two gangs': { model: 'TS0002', maker: '_TZ3000_01gpyda5', mains: true, endpoints: 2 }
}

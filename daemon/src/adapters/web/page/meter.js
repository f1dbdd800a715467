// One line about the whole house's meter.

/** @import {View} from './types.js' */
import { when } from './clock.js'
import { html, setText } from './dom.js'

/** @param {number} watts */
const kilowatts = (watts) => `${Math.round(watts / 10) / 100} kW`

/** @returns {View} */
export function meterLine() {
  const element = html('p', { class: 'summary' })
  return {
    element,
    update({ meter, time }) {
      element.hidden = !meter
      if (!meter) return
      const mean = meter.mean === null ? 'no reading' : `mean ${kilowatts(meter.mean)} so far`
      setText(element, `Meter: ${mean}, limit ${kilowatts(meter.limit)} until ${when(meter.until, time)}`)
    }
  }
}

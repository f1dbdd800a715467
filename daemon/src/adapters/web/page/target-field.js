// A form's target, as the house file writes one: a number, or a pair for heating and cooling.

/** @import {Limits, Target, Units} from './types.js' */
import { html } from './dom.js'
import { stepper } from './stepper.js'
import { stepFrom } from './targets.js'

/**
 * @param {Units} units
 * @param {(target: Target) => void} changed
 */
export function targetField(units, changed) {
  /** @type {number[]} */
  let values = []
  /** @type {Limits} */
  let limits

  const steppers = [0, 1].map((index) =>
    stepper((way) => {
      const to = stepFrom(values[index], way, limits, units)
      if (to === null) return
      if (values.length === 1) changed(to)
      else changed(index === 0 ? [to, Math.max(to, values[1])] : [Math.min(to, values[0]), to])
    })
  )

  /**
   * @param {Target} target
   * @param {Limits} newLimits
   * @param {string} owner such as "the holiday"
   */
  function update(target, newLimits, owner) {
    values = [target].flat()
    limits = newLimits
    steppers[1].element.hidden = values.length === 1
    values.forEach((value, index) => {
      const [label, what] = values.length === 1 ? ['Target', 'target'] : index ? ['Cool to', 'cooling target'] : ['Heat to', 'heating target']
      const canMove = (/** @type {1 | -1} */ way) => stepFrom(value, way, limits, units) !== null
      steppers[index].update({ value, direction: index ? 'cool' : 'heat', label, what: `the ${what} of ${owner}`, canMove })
    })
  }

  return { element: html('div', { class: 'target-field' }, ...steppers.map((one) => one.element)), update }
}

// Sideways dragging that leaves scrolling alone.

/** A finger that has moved less than this has not yet shown which way it goes. */
const SLOP_PX = 6

/**
 * Calls `moved` only once the pointer has gone further across than up or down.
 * @param {HTMLElement} element
 * @param {(clientX: number) => void} moved
 * @returns {{active: boolean}} whether a drag is under way
 */
export function draggable(element, moved) {
  const drag = { active: false }
  /** @type {PointerEvent | null} */
  let start = null
  element.style.touchAction = 'pan-y pinch-zoom'

  element.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return
    start = event
    element.setPointerCapture(event.pointerId)
  })
  element.addEventListener('pointermove', ({ pointerId, clientX, clientY }) => {
    if (pointerId !== start?.pointerId) return
    const [across, down] = [Math.abs(clientX - start.clientX), Math.abs(clientY - start.clientY)]
    if (!drag.active && Math.max(across, down) < SLOP_PX) return
    drag.active ||= across > down
    if (drag.active) moved(clientX)
    else start = null
  })
  for (const end of ['pointerup', 'pointercancel']) {
    element.addEventListener(end, () => {
      start = null
      drag.active = false
    })
  }
  return drag
}

/**
 * How far along an element a point is, from 0 to 1.
 * @param {Element} element
 * @param {number} clientX
 */
export function shareAlong(element, clientX) {
  const { left, width } = element.getBoundingClientRect()
  return Math.min(1, Math.max(0, (clientX - left) / width))
}

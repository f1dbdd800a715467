// Sideways dragging that leaves scrolling alone.

/** A finger that has moved less than this has not yet shown which way it goes. */
const SLOP_PX = 6

/**
 * Calls `moved` only once the pointer has gone further across than up or down. Meanwhile the element has the class `dragged`.
 * @param {HTMLElement} element
 * @param {(clientX: number) => void} moved
 */
export function draggable(element, moved) {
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
    if (!element.classList.contains('dragged') && Math.max(across, down) < SLOP_PX) return
    if (across > down) element.classList.add('dragged')
    if (element.classList.contains('dragged')) moved(clientX)
    else start = null
  })
  for (const end of ['pointerup', 'pointercancel']) {
    element.addEventListener(end, () => {
      start = null
      element.classList.remove('dragged')
    })
  }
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

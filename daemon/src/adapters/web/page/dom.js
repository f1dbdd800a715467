// Building and updating elements. Text only ever becomes text nodes: nothing here parses markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value))
  }
  return element
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = assign(document.createElement(tag), attributes)
  element.append(...children)
  return element
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = assign(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes)
  element.append(...children)
  return element
}

/**
 * @param {Attributes} attributes
 * @param {() => void} press
 * @param {(Node | string)[]} children
 */
export function button(attributes, press, ...children) {
  const element = html('button', { type: 'button', ...attributes }, ...children)
  element.addEventListener('click', press)
  return element
}

/**
 * @param {Element} element
 * @param {boolean} pressed
 */
export function setPressed(element, pressed) {
  assign(element, { 'aria-pressed': String(pressed) })
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader does not repeat it.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text
}

/**
 * Keeps one child of `parent` for each key. A child lives as long as its key, and so does focus in it.
 * @template Item
 * @param {Element} parent
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => {element: Element, update?: (item: Item) => void}} create
 * @returns {(items: Item[]) => void}
 */
export function keyed(parent, keyOf, create) {
  /** @type {Map<string, ReturnType<typeof create>>} */
  let children = new Map()
  return (items) => {
    /** @type {typeof children} */
    const kept = new Map()
    for (const item of items) {
      let key = keyOf(item)
      while (kept.has(key)) key += '\n'
      const child = children.get(key) ?? create(item)
      child.update?.(item)
      kept.set(key, child)
    }
    for (const [key, child] of children) if (!kept.has(key)) child.element.remove()
    let next = parent.firstElementChild
    for (const { element } of kept.values()) {
      if (element === next) next = next.nextElementSibling
      else parent.insertBefore(element, next)
    }
    children = kept
  }
}

/**
 * A list whose rows are drawn once, and replaced when their data changes.
 * @template Item
 * @param {Element} parent
 * @param {(item: Item) => Element} draw
 * @returns {(items: Item[]) => void}
 */
export function rows(parent, draw) {
  return keyed(parent, (/** @type {Item} */ item) => JSON.stringify(item), (item) => ({ element: draw(item) }))
}

/**
 * @param {string} title
 * @param {Node[]} tools shown beside the title
 * @param {Node[]} children
 */
export function panel(title, tools, ...children) {
  const header = html('header', {}, html('h2', {}, title), ...tools)
  return html('section', { class: 'panel', 'aria-label': title }, header, ...children)
}

/** A list of names, each with its value. */
export function figureList() {
  const list = html('dl', { class: 'figures' })
  const show = rows(list, (/** @type {{name: string, value: string}} */ { name, value }) => html('div', {}, html('dt', {}, name), html('dd', {}, value)))
  return { list, show }
}

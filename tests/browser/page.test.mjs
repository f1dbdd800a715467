/** @import {Locator, Page} from 'playwright-core' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, roomsHave, startDemo, startHouse, subscribe } from './rig.mjs'
import { PHONE, boxOf, buttonOf, cardOf, fitsItsWidth, openTab, swipe } from './tab.mjs'

/**
 * Drags a slider from its middle to its left end.
 * @param {Page} page
 * @param {Locator} slider
 */
const dragDown = async (page, slider) => swipe(page, slider, -(await boxOf(slider)).width / 2, 0)

test('a demo room that is dragged cold heats, and says why', async (t) => {
  const { page, errors } = await openTab(t, (await startDemo(t)).url)
  const studio = cardOf(page, 'Studio')
  // The room warms again by itself, so it is dragged until the test has seen it cold.
  await eventually(async () => {
    await dragDown(page, studio.getByRole('slider'))
    const shown = await studio.innerText()
    assert.match(shown, /Heating/)
    assert.match(shown, /is below (7|20) °C/)
    assert.match(shown, /Cold enough for frost protection/)
  })

  await studio.getByRole('link').click()
  const switchings = page.getByRole('region', { name: 'Recent switchings' })
  await switchings.getByRole('listitem').filter({ hasText: / on.*below/ }).first().waitFor()
  await page.getByRole('group', { name: 'Desires' }).getByText('Won').first().waitFor()
  await page.getByRole('region', { name: 'Live trace' }).getByRole('listitem').first().waitFor()
  await page.locator('.chart .bars.heating[d^="M"]').waitFor({ state: 'attached' })
  assert.deepEqual(errors, [])
})

test('quick taps become one command, whose target appears on MQTT', async (t) => {
  const demo = await startDemo(t)
  const state = subscribe(t, demo.broker, 'hearth/rooms/studio/state')
  const { page, link, errors } = await openTab(t, demo.url)

  // In one turn of the page's event loop, the taps are quick on any machine.
  await buttonOf(page, 'Raise the heating target of Studio').evaluate((/** @type {HTMLElement} */ raise) => {
    for (let tap = 0; tap < 3; tap++) raise.click()
  })
  await eventually(() => assert.equal(state().target_low, 21.5))
  await eventually(() => assert.deepEqual(link.commands, [{ target_low: 21.5 }]))
  assert.deepEqual(errors, [])
})

test('the keyboard keeps its place while the house changes, and a phone needs no sideways scrolling', async (t) => {
  const { page, errors } = await openTab(t, (await startDemo(t)).url, PHONE)
  const away = cardOf(page, 'Living room').getByRole('button', { name: 'Away', exact: true })
  await away.press('Enter')
  await cardOf(page, 'Living room').getByText('12°', { exact: true }).waitFor()
  const before = await page.locator('#clock').innerText()
  await eventually(async () => assert.notEqual(await page.locator('#clock').innerText(), before))
  assert.ok(await away.evaluate((chip) => chip === document.activeElement))
  assert.ok(await fitsItsWidth(page))

  await cardOf(page, 'Living room').getByRole('link', { name: 'Living' }).press('Enter')
  await page.getByRole('listitem', { name: 'From 06:30: Comfort, 21°' }).first().waitFor()
  assert.ok(await fitsItsWidth(page))
  await page.getByRole('link', { name: 'The house' }).press('Enter')
  await page.locator('a:focus', { hasText: 'Living' }).waitFor()
  assert.deepEqual(errors, [])
})

test('a room named <script> stays text', async (t) => {
  const name = '<script>alert(1)</script><img src=x onerror=alert(2)>'
  const house = await startHouse(t, room('hall', `name = "${name}"`))
  const { page, errors } = await openTab(t, house.url, PHONE)
  for (const level of [2, 1]) {
    const heading = page.getByRole('heading', { level, name, exact: true })
    await heading.waitFor()
    assert.equal(await page.locator('main script, main img').count(), 0)
    assert.ok(await fitsItsWidth(page))
    await heading.click()
  }
  assert.deepEqual(errors, [])
})

test('a Fahrenheit house steps by whole degrees, and a boost can be ended', async (t) => {
  const house = await startHouse(t, `units = "F"\n${room('hall', 'target = 68')}`)
  const { page, errors } = await openTab(t, house.url)
  const targetBecomes = (/** @type {number} */ expected) => roomsHave(house.url, 'target', [expected])

  await buttonOf(page, 'Raise the target of Hall').click()
  await targetBecomes(69)
  await buttonOf(page, 'Boost to 73°').click()
  await targetBecomes(73)
  await buttonOf(page, 'End Boost: 73°').click()
  await targetBecomes(69)
  assert.deepEqual(errors, [])
})

test('resuming every room spares a target that was set by hand', async (t) => {
  const presets = 'presets = { away = 12 }'
  const house = await startHouse(t, [room('shed'), room('hall', presets), room('study', presets)].join('\n'))
  const { page, errors } = await openTab(t, house.url)
  const everyRoom = page.getByRole('group', { name: 'Every room' })
  const targetsBecome = (/** @type {number[]} */ expected) => roomsHave(house.url, 'target', expected)

  await buttonOf(page, 'Raise the target of Shed').click()
  await buttonOf(everyRoom, 'Away').click()
  await targetsBecome([20.5, 12, 12])
  await cardOf(page, 'Study').getByText('12°', { exact: true }).waitFor()
  await buttonOf(everyRoom, 'Resume').click()
  await targetsBecome([20.5, 20, 20])
  assert.deepEqual(errors, [])
})

test('a lost broker or daemon raises a banner, which goes when it is back', async (t) => {
  const house = await startHouse(t, room('hall'))
  const { page, errors } = await openTab(t, house.url)
  const [hall, banner] = [cardOf(page, 'Hall'), page.locator('#banner')]
  await hall.waitFor()
  await banner.waitFor({ state: 'hidden' })

  await house.broker.stop()
  await banner.getByText('broker is out of reach').waitFor()
  house.startBroker()
  await banner.waitFor({ state: 'hidden' })

  await house.daemon.stop()
  await banner.getByText('Hearth is not answering').waitFor()
  await buttonOf(hall, 'Raise the target').click()
  await page.getByRole('alert').getByText('Hall: Hearth has not confirmed this').waitFor()
  await hall.getByText('20°', { exact: true }).waitFor()
  await house.startDaemon()
  await banner.waitFor({ state: 'hidden' })
  assert.deepEqual(errors, [])
})

test('problems head every view as text, fit a phone, and fold away past four', async (t) => {
  const markup = `<img src=x onerror=alert(1)>${'w'.repeat(80)}`
  const rules = ['a', 'b', 'c', 'd', 'e'].map((id) => `[agents.${id}]\nfile = "bad.asl"`)
  const house = await startHouse(t, [room('hall'), ...rules].join('\n'), { 'bad.asl': `!go. +!go <- set_mode(hall, "${markup}").` })
  const { page, errors } = await openTab(t, house.url, PHONE)
  const panel = page.getByRole('region', { name: 'Problems' })
  await panel.getByRole('heading', { name: '5 problems' }).waitFor()
  assert.equal(await panel.getByRole('listitem').count(), 4)
  assert.match(await panel.innerText(), /Rule a is failing.*<img src=x/)
  assert.equal(await panel.locator('img').count(), 0)
  assert.ok(await fitsItsWidth(page))

  await panel.getByText('1 more').click()
  await panel.getByRole('link', { name: 'Rule e' }).click()
  await page.getByRole('region', { name: 'Live trace' }).waitFor()
  assert.ok(await panel.isVisible())
  assert.deepEqual(errors, [])
})

test('a healthy house shows no problems, and codes that the page does not know are shown all the same', async (t) => {
  const house = await startHouse(t, room('hall'))
  const { page, link, errors } = await openTab(t, house.url, PHONE)
  const panel = page.getByRole('region', { name: 'Problems' })
  await page.getByText('1 room, no problems').waitFor()
  assert.ok(await panel.isHidden())

  const later = await api(house.url, 'house')
  later.rooms[0].alarms = ['wet_floor']
  later.problems = [{ code: 'leak', subject: 'tanks.loft', since: later.time, text: 'The tank leaks.' }]
  link.answerWith('/api/events', `data: ${JSON.stringify(later)}\n\n`, 'text/event-stream')
  await page.reload()
  await cardOf(page, 'Hall').getByText('Wet floor').waitFor()
  await panel.getByText('The tank leaks.').waitFor()
  await panel.getByText('Tank loft').waitFor()
  assert.deepEqual(errors, [])
})

test('one room among two hundred can be found', async (t) => {
  const house = await startHouse(t, Array.from({ length: 200 }, (_, number) => room(`flat_${number}`)).join('\n'))
  const { page, errors } = await openTab(t, house.url)
  const cards = page.locator('.card:not([hidden])')
  await eventually(async () => assert.equal(await cards.count(), 200))
  await page.locator('input[type=search]').fill('flat 137')
  assert.deepEqual(await cards.locator('h2').allTextContents(), ['Flat 137'])
  assert.deepEqual(errors, [])
})

/** @import {Page} from 'playwright-core' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, startDemo, startHouse } from './rig.mjs'
import { PHONE, buttonOf, fitsItsWidth, openTab } from './tab.mjs'

/** @type {(page: Page, name: string) => Promise<string[]>} */
const figuresOf = (page, name) => page.getByRole('row').filter({ hasText: name }).getByRole('cell').allInnerTexts()

test('the demo’s rooms and boiler run up hours and energy', async (t) => {
  const { url } = await startDemo(t)
  await api(url, 'demo', { speed: 600 })
  const { page, errors } = await openTab(t, url, PHONE)
  await page.getByRole('link', { name: 'Usage' }).click()
  await buttonOf(page, 'Year').click()
  await eventually(async () => {
    const [boiler, living] = [await figuresOf(page, 'Boiler'), await figuresOf(page, 'Living')]
    assert.ok(Number(boiler[0]) > 0 && Number(boiler[1]) > 0 && Number(living[0]) > 0)
    assert.equal(living[1], '–')
  })
  assert.deepEqual(errors, [])
})

test('usage is summed by day, month and year, and a plant’s hours are not counted twice', async (t) => {
  const { url } = await startHouse(t, room('hall'))
  const { page, link, errors } = await openTab(t, url, PHONE)
  const dates = ['2026-11-30', '2026-12-31', '2027-01-01', '2027-01-11']
  /** @type {(subject: string, name: string, kw: number | null) => object} */
  const meter = (subject, name, kw) => ({
    subject,
    name,
    total: { hours: 15, kwh: kw && 15 * kw },
    days: dates.map((date, index) => ({ date, hours: 2 ** index, kwh: kw && 2 ** index * kw }))
  })
  link.answerWith('/api/usage', JSON.stringify({ today: '2027-01-11', meters: [meter('rooms.hall', 'Hall', null), meter('plants.boiler', 'Boiler', 3)] }))
  await page.getByRole('link', { name: 'Usage' }).click()

  for (const [press, heading, hours, kwh] of [
    ['Day', 'Today', '8.0', '24.0'],
    ['Earlier', '10 Jan 2027', '0.0', '0.0'],
    ['Month', 'January 2027', '12.0', '36.0'],
    ['November 2026', 'November 2026', '1.0', '3.0'],
    ['Year', '2027', '12.0', '36.0'],
    ['Earlier', '2026', '3.0', '9.0']
  ]) {
    await buttonOf(page, press).click()
    await page.getByRole('heading', { name: heading }).waitFor()
    assert.deepEqual([await figuresOf(page, 'Whole house'), await figuresOf(page, 'Hall')], [[hours, kwh], [hours, '–']])
    assert.ok(await fitsItsWidth(page))
  }
  assert.ok(await buttonOf(page, 'Earlier').isDisabled())
  assert.deepEqual(errors, [])
})

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, room, startHouse } from './rig.mjs'
import { PHONE, openTab } from './tab.mjs'

test('the meter has a line, with and without a reading', async (t) => {
  const house = await startHouse(t, `${room('hall')}\n[meter]\ntopic = "ams"\nscale = 1000\nlimit = 5500`)
  const { page, errors } = await openTab(t, house.url, PHONE)
  const line = page.getByText('Meter:')
  assert.match(await line.innerText(), /^Meter: no reading, limit 5\.5 kW until .*\d\d:00$/)
  await eventually(async () => {
    house.publish('ams', '7.25')
    assert.match(await line.innerText(), /^Meter: mean 7\.25 kW so far, limit 5\.5 kW/)
  })
  assert.deepEqual(errors, [])
})

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, startHouse } from './rig.mjs'
import { PHONE, fitsItsWidth, openTab } from './tab.mjs'

const HOUSE = `
sensors.hall = { type = "mqtt", topic = "hall/temperature" }
thermostats.by_the_door = { type = "zigbee2mqtt", device = "valve", model = "BTH-RA", knob = false }
boilers.gas = { type = "otgw", device = "gw" }
plants.heating = { heat = "gas", bypass = true }
rooms.hall = { name = "Hall", sensor = "hall", plant = "heating", thermostats = "by_the_door", control = "adaptive" }`

test('a radiator valve and a boiler are shown in plain words, and neither is called a relay', async (t) => {
  const house = await startHouse(t, HOUSE)
  const { page, errors } = await openTab(t, house.url, PHONE)
  const equipment = page.getByRole('region', { name: 'Equipment' })
  await eventually(async () => {
    house.publish('hall/temperature', '17')
    house.publish('zigbee2mqtt/valve', '{"local_temperature": 18.5, "pi_heating_demand": 80}')
    house.publish('OTGW/value/gw/Tboiler', '43.2')
    house.publish('OTGW/value/gw/flame', 'ON')
    assert.match(await page.getByRole('list', { name: 'Equipment' }).innerText(), /Boiler burning, 43°\s+Thermostat of Hall open/)
  })

  await page.getByRole('link', { name: 'Hall' }).click()
  await equipment.getByText(/^Set to [\d.]+°, its own sensor reads 18.5°$/).waitFor()
  await page.getByText('It learns how much heat this room needs').waitFor()
  await page.getByText('Thermostat of Hall calls for heat').waitFor()
  assert.ok(await fitsItsWidth(page))

  await page.getByRole('link', { name: 'The house' }).click()
  await page.getByRole('link', { name: 'Heating' }).click()
  await equipment.getByText('the water is at 43°').waitFor()
  assert.doesNotMatch(await page.locator('main').innerText(), /relay/i)
  assert.ok(await fitsItsWidth(page))
  assert.deepEqual(errors, [])
})

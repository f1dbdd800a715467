// `hearth scan` on a large bridge, and on every device that the converters know.

import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { BASICS, VALVES } from './devices.mjs'
import { installed, modules } from './installed.mjs'
import { eventually, startSite } from './programs.mjs'

/** @type {(toml: string, section: string) => number} */
const count = (toml, section) => toml.split(`\n[${section}.`).length - 1

test('a bridge with 200 devices is listed, and is sent nothing', async (t) => {
  const kinds = [...Object.entries(BASICS), ...Object.entries(VALVES).slice(0, 6)]
  const makes = Object.fromEntries(Array.from({ length: 20 }, (_, floor) => kinds.map(([name, make]) => [`${name} ${floor}`, make])).flat())
  const { broker, hearth } = await startSite(t, makes)
  await eventually(() => assert.equal(broker.latest('zigbee2mqtt/bridge/devices').length, 201))
  t.diagnostic(`bridge/devices is ${JSON.stringify(broker.latest('zigbee2mqtt/bridge/devices')).length} bytes`)
  const toml = await hearth.scan()
  assert.deepEqual(['sensors', 'contacts', 'relays', 'thermostats'].map((it) => count(toml, it)), [20, 20, 60, 120])
  hearth.write(toml)
  await hearth.command('check')
  assert.doesNotMatch(await hearth.scan(), /^\[/m)
  assert.deepEqual(broker.messages.filter((it) => /\/(set|get|request)\b/.test(it.topic)), [])
})

test('every device that the converters know gives valid tables, and nearly every thermostat gives one', async (t) => {
  const { broker, hearth } = await startSite(t, {})
  const { prepareDefinition } = installed('zigbee-herdsman-converters')
  /** @type {any[]} */
  const definitions = installed(join(modules, 'zigbee-herdsman-converters/dist/devices/index.js')).default.map(prepareDefinition)
  const devices = definitions.map(({ vendor, model, description, exposes }, index) => ({
    friendly_name: `device ${index}`,
    definition: { vendor, model, description, exposes: typeof exposes === 'function' ? exposes({ isDummyDevice: true }, {}) : exposes }
  }))
  for (let first = 0; first < devices.length; first += 1000) {
    const list = JSON.stringify(devices.slice(first, first + 1000))
    await broker.client.publishAsync(`bridge${first}/bridge/devices`, list, { qos: 1, retain: true })
  }
  const toml = await hearth.scan()
  hearth.write(toml)
  await hearth.command('check')
  const thermostats = devices.filter((it) => it.definition.exposes.some((/** @type {any} */ expose) => expose.type === 'climate'))
  assert.deepEqual(toml.match(/(?<=cannot be used: ).*/g), ['it does not heat.'])
  assert.equal(count(toml, 'thermostats'), thermostats.length - 1)
  t.diagnostic(`${devices.length} models, ${thermostats.length} with a thermostat, ${toml.split('is a guess').length - 1} with a guess`)

  /** @param {string} model */
  const manualOf = (model) => toml.split('\n\n').find((it) => it.includes(`model = "${model}"`))?.match(/^manual = (.*)$/m)?.[1]
  // On these three, `heat` is fully open.
  assert.equal(manualOf('VNTH-T2_v1'), '{ system_mode = "auto", preset = "manual" }')
  assert.equal(manualOf('TRV601'), '{ preset = "manual" }')
  assert.equal(manualOf('COZB0001'), '{ system_mode = "auto" }')
  // Its `state` is its relay.
  assert.equal(manualOf('BTH-RM230Z'), '{ system_mode = "heat", operating_mode = "manual" }')
})

// The real Zigbee2MQTT, with its real converters, on the radio of radio.mjs. `Bridge` in programs.mjs forks it.
//
// Acts come from the parent process and frames go to it, so both work while the broker is down. The folder keeps the
// bridge's cache and the devices' attributes across a restart.

/** @import {Make} from './devices.mjs' */
/** @import {Act, Frame} from './radio.mjs' */
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { installed } from './installed.mjs'
import { COORDINATOR, Radio } from './radio.mjs'

/** @type {{port: number, makes: Record<string, Make>, lastSeen: string}} */
const { port, makes, lastSeen } = JSON.parse(process.argv[2])
const folder = process.env.ZIGBEE2MQTT_DATA ?? ''
const [database, configuration, memory] = ['database.db', 'configuration.yaml', 'attributes'].map((it) => join(folder, it))
const CLUSTERS = [0, 1, 3, 6, 0x201, 0x204, 0x402, 0x405, 0x500, 0xef00]

const devices = Object.entries(makes).map(([name, make], index) => ({
  ...make,
  name,
  address: index + 1,
  ieee: `0x00124b000000${(index + 1).toString(16).padStart(4, '0')}`
}))

/** @param {number} count */
function endpoints(count) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1)
  const shared = { profId: 260, devId: 0, inClusterList: CLUSTERS, outClusterList: [], clusters: {}, binds: [] }
  return Object.fromEntries(numbers.map((epId) => [epId, { epId, ...shared }]))
}

/** Writes the files of a bridge that has interviewed every device. */
function pair() {
  const records = [
    { type: 'Coordinator', ieeeAddr: COORDINATOR, nwkAddr: 0, endpoints: endpoints(1) },
    ...devices.map((it) => ({
      type: it.mains ? 'Router' : 'EndDevice',
      powerSource: it.mains ? 'Mains (single phase)' : 'Battery',
      ieeeAddr: it.ieee,
      nwkAddr: it.address,
      modelId: it.model,
      manufName: it.maker,
      endpoints: endpoints(it.endpoints ?? 1),
      lastSeen: Date.now()
    }))
  ]
  const lines = records.map((it, index) => JSON.stringify({ id: index + 1, manufId: 0, interviewCompleted: true, meta: {}, ...it }))
  writeFileSync(database, lines.join('\n'))
  const settings = {
    version: 5,
    mqtt: { server: `mqtt://127.0.0.1:${port}`, base_topic: 'zigbee2mqtt' },
    serial: { port: 'none' },
    frontend: { enabled: false },
    homeassistant: { enabled: true },
    availability: { enabled: true },
    ota: { disable_automatic_update_check: true },
    advanced: { log_level: 'warning', log_output: ['console'], last_seen: lastSeen },
    devices: Object.fromEntries(devices.map((it) => [it.ieee, { friendly_name: it.name }]))
  }
  writeFileSync(configuration, JSON.stringify(settings))
}

if (!existsSync(database)) pair()
const attributes = existsSync(memory) ? deserialize(readFileSync(memory)) : new Map()
process.on('exit', () => writeFileSync(memory, serialize(attributes)))

installed('zigbee-herdsman/dist/adapter/adapter').Adapter.create = async (/** @type {unknown[]} */ ...options) => {
  const radio = new Radio(devices, attributes, (/** @type {Frame} */ frame) => process.send?.({ frame }), options)
  process.on('message', (/** @type {{name: string, act: Act}} */ { name, act }) => radio.play(name, act))
  return radio
}
const { Controller } = installed('zigbee2mqtt/dist/controller')
const bridge = new Controller(async () => {}, process.exit)
process.on('SIGTERM', () => bridge.stop(false))
process.on('disconnect', () => process.exit(1))
await bridge.start()
process.send?.({ isReady: true })

// Node-RED with three nodes for each room, until it is killed. It has no editor and opens no port.
//   NODE_RED=FOLDER_OF_ITS_NODE_MODULES node node_red_peer.mjs USER_DIR BROKER_PORT ROOMS
import { writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const [userDir, port, rooms] = process.argv.slice(2)
const RED = createRequire(`${process.env.NODE_RED}/`)('node-red')

const func = `
const t = Number(msg.payload);
const want = t < 19.5 ? "ON" : t > 20.5 ? "OFF" : null;
if (!want || want === context.get("relay")) return null;
context.set("relay", want);
return { payload: want };`

/** @type {object[]} */
const flows = [
  { id: 'tab', type: 'tab' },
  { id: 'broker', type: 'mqtt-broker', broker: '127.0.0.1', port, protocolVersion: '4' }
]
const mqtt = { z: 'tab', broker: 'broker', qos: '0' }
for (let n = 0; n < Number(rooms); n++) {
  flows.push(
    { ...mqtt, id: `in${n}`, type: 'mqtt in', topic: `bench/${n}/temp`, datatype: 'utf8', wires: [[`fn${n}`]] },
    { z: 'tab', id: `fn${n}`, type: 'function', func, outputs: 1, wires: [[`out${n}`]] },
    { ...mqtt, id: `out${n}`, type: 'mqtt out', topic: `bench/${n}/relay/set`, wires: [] }
  )
}
writeFileSync(`${userDir}/flows.json`, JSON.stringify(flows))

RED.init({
  userDir,
  flowFile: 'flows.json',
  credentialSecret: false,
  httpAdminRoot: false,
  httpNodeRoot: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false }, modules: { allowInstall: false } },
  logging: { console: { level: 'error' } }
})
RED.start()

// Zigbee2MQTT and its libraries, from the folder that `run` installs them in.

import { createRequire } from 'node:module'
import { join } from 'node:path'

const folder = process.env.HEARTH_Z2M
if (!folder) throw new Error('start these tests with tests/zigbee2mqtt/run')

export const installed = createRequire(join(folder, 'package.json'))
export const modules = join(folder, 'node_modules')

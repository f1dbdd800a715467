// Every test, in one process, so that they share one browser.

import './page.test.mjs'
import './holds.test.mjs'
import './holiday.test.mjs'
import './schedule.test.mjs'
import './devices.test.mjs'
import './usage.test.mjs'
import './meter.test.mjs'
import './prices.test.mjs'
import './tank.test.mjs'
import './words.test.mjs'
import './phone.test.mjs'
import './sign-in.test.mjs'

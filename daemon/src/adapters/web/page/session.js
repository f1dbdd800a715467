// Sign out, for a browser that came in through the sign-in page.

import { get, post } from './api.js'
import { button } from './dom.js'
import { attempt } from './toast.js'

export function signOutButton() {
  const signOut = () => attempt(() => post('sign-out', {}).then(() => location.reload()))
  const element = button({ class: 'chip', hidden: '' }, signOut, 'Sign out')
  get('session').then(
    (session) => (element.hidden = session?.signed_in !== true),
    () => element.remove()
  )
  return element
}

// A wall display has the password in its address, as Basic authentication allows, and nobody to type it.

const { password } = new URL(document.URL)
const [form] = document.forms
const field = form?.elements.namedItem("password")
if (form && password && field instanceof HTMLInputElement) {
  field.value = decodeURIComponent(password)
  // Without the password in it, so that a wrong one is tried only once.
  form.action = location.origin + location.pathname + location.search + location.hash
  form.submit()
}

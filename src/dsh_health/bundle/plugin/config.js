// The `config` of our row in cordis.patch.yml. A user's row replaces the whole object, so the defaults stand here.
import { readFileSync } from 'node:fs'

// The installer writes its own interpreter into the copy's package.json.
const { protocol, python } = JSON.parse(readFileSync(new URL('./package.json', import.meta.url), 'utf8')).dshHealth

const isText = (value) => typeof value === 'string' && value !== ''
const paths = [[], 'a list of paths', (value) => Array.isArray(value) && value.every(isText)]
const upTo = (most) =>
  [`a number above 0 and up to ${most}`, (value) => Number.isFinite(value) && value > 0 && value <= most]

const OPTIONS = {
  python: [python, 'a path', isText],
  mirror: [false, 'true or false', (value) => typeof value === 'boolean'],
  roots: paths,
  sqlite: paths,
  timeoutSeconds: [20, ...upTo(600)],
  serviceSeconds: [10, ...upTo(600)],
  recheckHours: [6, ...upTo(500)], // a longer interval would overflow Node's timers
}

export function readConfig(given) {
  const config = Object.fromEntries(Object.entries(OPTIONS).map(([key, [fallback]]) => [key, fallback]))
  for (const [key, value] of Object.entries(given ?? {})) {
    if (!Object.hasOwn(OPTIONS, key)) {
      throw new Error(`unknown option ${key} in cordis.patch.yml; there are ${Object.keys(OPTIONS).join(', ')}`)
    }
    const [, wanted, fits] = OPTIONS[key]
    if (!fits(value)) throw new Error(`option ${key} in cordis.patch.yml must be ${wanted}`)
    config[key] = value
  }
  return { ...config, protocol }
}

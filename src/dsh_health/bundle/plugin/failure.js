// Why a request got no answer. Python words its own failures; these are the ones that it cannot know of.
const TRANSLATIONS = {} // by language; the installer fills it in from the gettext catalogues
const translatable = (message) => message

const WORDING = {
  unstartable: [503, translatable(
    'Cannot start Python at {python} ({cause}). Run `dsh-health bundle install` again and restart DSH.')],
  exited: [503, translatable(
    'Python at {python} stopped: {cause}. If this goes on, run `dsh-health bundle install` again and restart DSH.')],
  killed: [503, translatable('Python was killed ({signal}). It starts again with the next request.')],
  hung: [504, translatable(
    'Python did not answer within {seconds} s and was stopped. It starts again with the next request.')],
  late: [504, translatable('Python did not answer within {seconds} s. The work may still finish.')],
  stopped: [503, translatable('The dsh-health plugin has stopped. Restart DSH.')],
  body: [400, translatable('The request body must be a JSON object.')],
  workspace: [404, translatable('DSH has no such workspace.')],
}

export const knownLanguage = (wanted) => Object.hasOwn(TRANSLATIONS, wanted) ? wanted : 'en'

export class Failure extends Error {
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

export function failure(language, kind, values) {
  const [status, message] = WORDING[kind]
  const template = TRANSLATIONS[language]?.[message] ?? message
  return new Failure(status, template.replace(/{(\w+)}/g, (_, name) => values[name]))
}

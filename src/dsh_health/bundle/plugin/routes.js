// The HTTP routes. DSH has authenticated a request before it gets here.
import { Failure, failure, knownLanguage } from './failure.js'

export function healthRoutes(host, child, mirror) {
  const written = (session) => Promise.all([host.flush(session), mirror?.drain()])
  const about = (method) => async ({ session }, language) => {
    const ask = () => child.ask(method, { session }, language)
    // A new session is on the page a moment before its log is on disk.
    const answer = await ask()
      .catch((error) => error.status === 404 ? written(session).then(ask) : Promise.reject(error))
    return { ...answer, mirrorError: mirror?.errorOf(session) }
  }
  return {
    'GET health.card': async ({ session, to }, language) => {
      await written(session)
      return child.ask('card', { session, to: Number(to) }, language)
    },
    'GET health.status': async (input, language) => {
      const status = await about('status')(input, language)
      // The log of a subagent that died with an earlier DSH looks as if it still ran.
      return { ...status, isSubagentLooping: status.loopingSubagents.some((id) => host.isLive(id)) }
    },
    'GET health.report': about('report'),
    'GET health.evidence': ({ session, from, to }, language) =>
      child.askSlow('evidence', { session, from: Number(from), to: Number(to) }, language),
    'GET health.sessions': ({ limit, sort, search, folder, alarmed }, language) =>
      child.askSlow('sessions', { limit: limit && Number(limit), sort, search, folder, alarmed }, language),
  }
}

export function verdictRoutes(host, child) {
  const ask = (method, pick) => (input, language) => {
    const folder = host.workspace(input.workspace ?? undefined)
    if (folder === undefined) throw failure(language, 'workspace')
    return child.askSlow(method, { ...pick?.(input), folder }, language)
  }
  return {
    'GET verdict.panel': ask('panel'),
    'GET verdict.comparison': ask('comparison'),
    'POST verdict.learn': ask('learn', ({ text, guard }) => ({ text, guard })),
    'POST verdict.forget': ask('forget', ({ id }) => ({ id })),
    'POST verdict.check': ask('check', () => ({ explicit: true })),
    'POST verdict.snap': ask('snap', ({ slot }) => ({ slot, explicit: true })),
    'POST verdict.skills.write': ask('writeSkill', ({ key }) => ({ key })),
    'GET verdict.workspaces': (_, language) => {
      const workspaces = host.workspaces().map(({ path, title }) => ({ path, title }))
      return child.ask('workspaceNames', { workspaces }, language)
    },
    'GET verdict.page': ask('page'),
    'GET verdict.progress': ask('progress'),
    'POST verdict.act': ask('act', (input) => input),
  }
}

async function readBody(request, language) {
  const text = await request.text()
  let body
  try {
    body = text.trim() ? JSON.parse(text) : {}
  } catch {
    throw failure(language, 'body')
  }
  if (body === null || typeof body !== 'object' || Array.isArray(body)) throw failure(language, 'body')
  return body
}

export function serve(web, routes) {
  for (const [route, handle] of Object.entries(routes)) {
    const [method, name] = route.split(' ')
    web.connection.fetch.register({
      path: `/api/${name}`,
      methods: [method],
      requestBody: 'buffered',
      async fetch(request) {
        const headers = { 'cache-control': 'no-store' }
        try {
          const query = Object.fromEntries(new URL(request.url).searchParams)
          const language = knownLanguage(query.lang)
          const body = method === 'POST' ? await readBody(request, language) : {}
          return Response.json(await handle({ ...query, ...body }, language), { headers })
        } catch (error) {
          const status = error instanceof Failure ? error.status : 500
          return Response.json({ error: error.message }, { status, headers })
        }
      },
    })
  }
}

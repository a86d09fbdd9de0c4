// The browser half: a classic script, for which DSH supplies React. It shows what Python worked out, always as text.
window.__ModuleLoader__.load({ id: 'dsh-health-live', factory(require) {
  const React = require('react')
  const h = React.createElement
  const RETRY_MS = 10_000

  const STYLE = `
    .dshh { font-size: 13px; line-height: 1.55; color: var(--dsw-alias-label-primary); overflow-wrap: anywhere;
      --dshh-line: 1px solid var(--dsw-alias-border-l2); --dshh-tone: var(--dsw-alias-label-tertiary) }
    .dshh p, .dshh h1, .dshh h2, .dshh h3 { margin: 0 }
    .dshh h1 { font-size: 20px; font-weight: 600; white-space: pre-wrap }
    .dshh h2 { font-size: 14px; font-weight: 600; margin-top: 14px }
    .dshh h3 { font-size: 13px; font-weight: 600; margin-top: 6px }
    .dshh [data-tone=green], .dshh[data-tone=green] { --dshh-tone: var(--dsw-alias-state-success-primary) }
    .dshh [data-tone=yellow], .dshh[data-tone=yellow] { --dshh-tone: var(--dsw-alias-state-warn-label) }
    .dshh [data-tone=red], .dshh[data-tone=red] { --dshh-tone: var(--dsw-alias-state-error-primary) }
    .dshh-green, .dshh-yellow, .dshh-red { color: var(--dshh-tone) }
    .dshh-dim { color: var(--dsw-alias-label-tertiary) }
    .dshh-bold { font-weight: 600 }
    .dshh-code { font: 12px/1.6 var(--ds-font-family-code); color: var(--dsw-alias-label-secondary);
      white-space: pre-wrap }
    .dshh-stack { display: flex; flex-direction: column; gap: 8px; min-width: 0 }
    .dshh-row { display: flex; align-items: center; gap: 8px; flex-wrap: wrap }
    .dshh-grow { flex: 1; min-width: 0 }
    .dshh-item { display: grid; grid-template-columns: minmax(52px, max-content) 1fr; gap: 8px }
    .dshh-dot { flex: none; display: inline-block; width: 7px; height: 7px; border-radius: 50%;
      background: var(--dshh-tone) }
    .dshh-quiet { display: flex; align-items: center; gap: 6px; font-size: 12px;
      color: var(--dsw-alias-label-tertiary) }
    .dshh-quiet > span:last-child { white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
    .dshh-box { padding: 10px 14px; border-radius: 12px;
      border: 1px solid color-mix(in srgb, var(--dshh-tone) 45%, transparent);
      background: color-mix(in srgb, var(--dshh-tone) 6%, transparent) }
    .dshh-card { margin: 6px 0; width: 100%; box-sizing: border-box }
    .dshh button, .dshh input, .dshh select { font: inherit; color: inherit; background: none; border: var(--dshh-line);
      border-radius: 8px; padding: 4px 10px; box-sizing: border-box; max-width: 100% }
    .dshh option { background: var(--dsw-alias-bg-layer-1) }
    .dshh button { cursor: pointer; white-space: nowrap }
    .dshh button:hover, .dshh tr[aria-current=true] { background: var(--dsw-alias-interactive-bg-hover) }
    .dshh button:disabled { opacity: .5; cursor: default }
    .dshh button[type=submit] { background: var(--dsw-alias-button-primary-fill);
      color: var(--dsw-alias-label-primary-foreground) }
    .dshh button.dshh-link { border: 0; padding: 0; background: none; text-align: left; white-space: normal }
    .dshh button.dshh-link:hover { text-decoration: underline }
    .dshh button.dshh-badge { display: flex; align-items: center; gap: 6px; padding: 1px 9px;
      border-radius: 99px; font-size: 12px }
    .dshh button.dshh-badge[data-looping=true] { background: var(--dshh-tone); border-color: transparent;
      color: var(--dsw-alias-label-primary-foreground); font-weight: 600 }
    .dshh table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
    .dshh th { font-weight: 400; color: var(--dsw-alias-label-tertiary); white-space: nowrap }
    .dshh th, .dshh td { padding: 5px 8px; text-align: left; border-bottom: var(--dshh-line);
      overflow-wrap: break-word }
    .dshh .dshh-right { text-align: right; white-space: nowrap }
    .dshh-scroll { overflow-x: auto }
    .dshh-page > * { flex: none }
    .dshh-page { height: 100%; overflow-y: auto; box-sizing: border-box; padding: 28px max(24px, calc(50% - 440px)) }`

  async function call(route, query, { body, signal } = {}) {
    const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
    const response = await fetch(`api/${route}?${new URLSearchParams(query)}`, { ...post, signal })
    const answer = await response.json().catch(() => null)
    if (response.ok && answer) return answer
    throw new Error(answer?.error ?? `HTTP ${response.status}`)
  }

  // A browser opens six connections to a host. Requests to one route take turns, the newest first, so that a page
  // full of cards leaves DSH its share even while Python hangs.
  const queues = new Map()
  async function inTurn(route, work) {
    if (queues.has(route)) await new Promise((resolve) => queues.get(route).push(resolve))
    else queues.set(route, [])
    try {
      return await work()
    } finally {
      const next = queues.get(route).pop()
      if (next) next()
      else queues.delete(route)
    }
  }

  /** A route's latest answer, or its `error`. It is asked again `everyMs`, and when `after` changes. */
  function useAnswer(route, query, { everyMs, after } = {}) {
    const key = JSON.stringify(query)
    const [state, setState] = React.useState({})
    const [round, again] = React.useReducer((n) => n + 1, 0)
    React.useEffect(() => {
      const stop = new AbortController()
      const { signal } = stop
      let timer
      async function ask(isFirst) {
        const began = performance.now()
        let pause = everyMs ?? RETRY_MS
        if (isFirst || !document.hidden) {
          const next = await inTurn(route, () => call(route, query, { signal }))
            .then((answer) => ({ answer }), (error) => ({ error: error.message }))
          if (signal.aborted) return
          setState({ key, ...next })
          if (next.answer && !everyMs) return
          // Slow answers, as for a very large store, are asked for less often.
          pause = next.error ? RETRY_MS : Math.max(everyMs, Math.min(3 * (performance.now() - began), RETRY_MS))
        }
        timer = setTimeout(ask, pause)
      }
      ask(true)
      return () => { stop.abort(); clearTimeout(timer) }
    }, [route, key, everyMs, after, round])
    return { ...(state.key === key && state), stale: state.answer, again }
  }

  /** Each message stands in both languages where it is used. DSH's `t` only tells which one is wanted. */
  function speech(t) {
    const lang = t('language')
    return { lang, say: (english, chinese) => lang === 'zh' ? chinese : english }
  }

  const styled = (style, text, key) => h('span', { key, className: `dshh-${style}`, 'data-tone': style }, text)
  const spans = (pairs) => pairs.map(([text, style], at) => styled(style, text, at))
  const lines = (texts) => h('div', null, texts.map((text, at) => h('p', { key: at }, spans(text))))

  function table(columns, rows) {
    const cell = (tag) => (content, at) =>
      h(tag, { key: at, className: columns[at].right ? 'dshh-right' : undefined }, content)
    return h('div', { className: 'dshh-scroll' }, h('table', null,
      h('thead', null, h('tr', null, columns.map(({ title }) => title).map(cell('th')))),
      h('tbody', null, rows.map(({ cells, ...props }, at) => h('tr', { key: at, ...props }, cells.map(cell('td')))))))
  }

  const BLOCKS = {
    heading: ({ text, level }) => h(`h${level}`, null, spans(text)),
    paragraph: (block) => lines(block.lines),
    item: (block) => h('div', { className: 'dshh-item' }, h('div', null, spans(block.label)), lines(block.lines)),
    table: ({ columns, rows }) => table(columns, rows.map((row) => ({ cells: row.map(spans) }))),
  }
  const blocks = (list) => list.map((block, at) => h(BLOCKS[block.type], { key: at, ...block }))

  function Trouble({ say, error, again }) {
    return h('div', { className: 'dshh-box dshh-row', 'data-tone': 'yellow', role: 'status' },
      h('span', { className: 'dshh-grow' }, error),
      again && h('button', { type: 'button', onClick: again }, say('Try again', '重试')))
  }

  function Card({ t, sessionId, turn }) {
    const { lang, say } = speech(t)
    const query = { lang, session: sessionId, to: turn.end.seq, ...(turn.start && { from: turn.start.seq }) }
    const { answer, error, again } = useAnswer('health.card', query)
    const frame = (props, content) =>
      h('div', { className: 'dshh dshh-card', 'data-health': 'card', ...props }, content)
    if (error) return frame({}, h(Trouble, { say, again, error: say('No health score: ', '无法评分：') + error }))
    if (!answer) return null
    const { score, band, bandName, alarms, line } = answer
    const name = `${say('Health', '健康度')} ${score}`
    const isGrave = band === 'red' || alarms.some(({ severity }) => severity === 'critical')
    return frame({ 'data-tone': band }, alarms.length
      ? h('div', { className: 'dshh-box dshh-stack', 'data-tone': isGrave ? 'red' : 'yellow' },
        h('div', { className: 'dshh-row' }, h('b', null, styled(band, `${name} · ${bandName}`)), styled('dim', line)),
        blocks(answer.blocks))
      : h('div', { className: 'dshh-quiet', title: line },
        h('i', { className: 'dshh-dot' }), h('span', null, `${name} · ${line}`)))
  }

  function Badge({ t, sessionId, useSessions, openPanel }) {
    const { lang, say } = speech(t)
    const running = useSessions((sessions) => sessions.byId[sessionId]?.running)
    const everyMs = running ? 1000 : 10_000
    const { answer, error } = useAnswer('health.status', { lang, session: sessionId }, { everyMs })
    if (!answer && !error) return null
    const loop = running && answer?.loop
    const props = {
      type: 'button', className: 'dshh-badge', onClick: openPanel, title: error ?? loop?.message ?? answer.bandName,
      'data-health': 'badge', 'data-looping': Boolean(loop), 'data-tone': loop ? 'red' : answer?.band,
    }
    return h('div', { className: 'dshh' }, h('button', props,
      !loop && h('i', { className: 'dshh-dot' }),
      `${loop ? say('Looping', '陷入循环') : say('Health', '健康度')} ${loop ? '· ' : ''}${answer?.score ?? '?'}`))
  }

  function Report({ t, session }) {
    const { lang, say } = speech(t)
    const { answer, error, again } = useAnswer('health.report', { lang, session }, { everyMs: 2000 })
    return h('section', { className: 'dshh-stack', 'data-health': 'report' },
      error && h(Trouble, { say, error, again }),
      answer?.mirrorError && h(Trouble, { error: say('The mirror is not written: ', '镜像未能写入：') + answer.mirrorError }),
      answer && blocks(answer.blocks))
  }

  const PAGE = 50

  function Panel({ t, useSessions }) {
    const { lang, say } = speech(t)
    const page = React.useRef()
    const [limit, setLimit] = React.useState(PAGE)
    const [picked, pick] = React.useState()
    const open = useSessions(({ ids, byId }) => ids.find((id) => byId[id]?.retainedBy?.mainView && !byId[id].blank))
    const { stale: list, error, again } = useAnswer('health.sessions', { lang, limit }, { everyMs: 3000 })
    const shown = picked ?? open ?? list?.sessions.find((session) => session.title)?.id
    const show = (id) => { pick(id); page.current.scrollTo({ top: 0 }) }
    const columns = say('Score|Session|Alarms|Tokens|Cost|Updated', '得分|会话|告警|Token|费用|更新时间').split('|')
      .map((title, at) => ({ title, right: at === 0 || at > 2 }))
    const row = (session) => ({
      'aria-current': session.id === shown, 'data-session': session.id,
      cells: [
        h('b', null, styled(session.band, session.score)),
        h('button', { type: 'button', className: 'dshh-link', title: session.id, onClick: () => show(session.id) },
          session.title ?? styled('dim', session.id), session.subagent && styled('dim', say(' · subagent', ' · 子代理'))),
        session.alarms ? `${session.alarms} · ${session.kinds.join(', ')}` : styled('dim', 0),
        session.tokens,
        session.cost,
        session.updatedAt
          && new Date(session.updatedAt).toLocaleString(lang, { dateStyle: 'medium', timeStyle: 'short' }),
      ],
    })
    return h('div', { className: 'dshh dshh-page dshh-stack', 'data-health': 'panel', ref: page },
      shown && h(Report, { t, session: shown }),
      h('h2', null, say('All sessions', '全部会话'), list && styled('dim', ` ${list.total}`)),
      error && h(Trouble, { say, error, again }),
      !list && !error && styled('dim', say('Reading the logs…', '正在读取日志…')),
      list && h('section', { className: 'dshh-stack', 'data-health': 'sessions' },
        list.total ? table(columns, list.sessions.map(row)) : styled('dim', say('No sessions yet.', '还没有会话。')),
        list.total > limit && h('div', null,
          h('button', { type: 'button', onClick: () => setLimit(limit * 4) }, say('Show more', '显示更多'))),
        list.unreadable.map((log, at) =>
          styled('yellow', `${say('Unreadable', '无法读取')} ${log.path}: ${log.error}`, at)),
        list.notes.map((note) => styled('dim', note, note))))
  }

  function Icon({ size = 16 }) {
    const stroke = { fill: 'none', stroke: 'currentColor', strokeWidth: 1.3, strokeLinejoin: 'round' }
    return h('svg', { width: size, height: size, viewBox: '0 0 16 16', 'aria-hidden': true, ...stroke },
      h('path', { d: 'M1.5 8.5h3l2-5.5 3 10 2-4.5h3' }))
  }

  const VerdictPage = React.lazy(async () => {
    const pageFrom = await require.async('./client.verdict.js')
    return { default: pageFrom({ React, call, useAnswer, speech, styled, blocks, Trouble }) }
  })

  return {
    inject: ['slots', 'locale'],
    apply(ctx) {
      const id = 'dsh-health'
      ctx.effect(() =>
        ctx.locale.register(id, { en: { language: 'en', panel: 'Health' }, zh: { language: 'zh', panel: '健康' } }))
      ctx.effect(() => {
        const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: STYLE }))
        return () => style.remove()
      })
      const put = (name, options, view) =>
        ctx.slots.inject(name, () => ctx.slots.register({ name, locale: id, ...options }, view))
      const listed = { id, order: 90 }
      const openPanel = () => ctx.get('layout')?.selectPanel(id)
      put('conversation.chat.turnTail', listed, (props) => props.turn.end ? h(Card, props) : null)
      put('conversation.session.header.actions', listed, (props) => h(Badge, { ...props, openPanel }))
      put('sidebar.panellist', { ...listed, label: () => ctx.locale.bind(id)('panel') }, Icon)
      put('main', { key: id }, Panel)
      put('settings.section', { ...listed, label: () => 'Verdict' },
        (props) => h(React.Suspense, null, h(VerdictPage, props)))
    },
  }
} })

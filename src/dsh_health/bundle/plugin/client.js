// The browser half: a classic script, for which DSH supplies React. It shows what Python worked out, always as text.
window.__ModuleLoader__.load({ id: 'dsh-health-live', factory(require) {
  const React = require('react')
  const h = React.createElement
  const RETRY_MS = 10_000
  const TRANSLATIONS = {} // by language; the installer fills it in from the gettext catalogues

  const STYLE = `
    .dshh { font-size: 13px; line-height: 1.55; color: var(--dsw-alias-label-primary); overflow-wrap: anywhere;
      --dshh-line: 1px solid var(--dsw-alias-border-l2); --dshh-tone: var(--dsw-alias-label-tertiary) }
    .dshh p, .dshh h1, .dshh h2, .dshh h3 { margin: 0 }
    .dshh h1 { font-size: 18px; font-weight: 600; white-space: pre-wrap }
    .dshh h2 { font-size: 14px; font-weight: 600; margin-top: 14px }
    .dshh h3 { font-size: 13px; font-weight: 600; margin-top: 6px }
    .dshh [data-tone=green], .dshh[data-tone=green] { --dshh-tone: var(--dsw-alias-state-success-primary) }
    .dshh [data-tone=yellow], .dshh[data-tone=yellow] { --dshh-tone: var(--dsw-alias-state-warn-label) }
    .dshh [data-tone=red], .dshh[data-tone=red] { --dshh-tone: var(--dsw-alias-state-error-primary) }
    .dshh-green, .dshh-yellow, .dshh-red { color: var(--dshh-tone) }
    .dshh-dim { font-weight: 400; color: var(--dsw-alias-label-tertiary) }
    .dshh-bold { font-weight: 600 }
    .dshh-code { font: 12px/1.6 var(--ds-font-family-code); color: var(--dsw-alias-label-secondary);
      white-space: pre-wrap }
    .dshh-stack { display: flex; flex-direction: column; gap: 8px; min-width: 0 }
    .dshh-row { display: flex; align-items: center; gap: 8px; flex-wrap: wrap }
    .dshh-grow { flex: 1 1 160px; min-width: 0 }
    .dshh-item { display: flex; flex-wrap: wrap; gap: 0 8px }
    .dshh-item > :first-child { min-width: 48px }
    .dshh-item > :last-child { flex: 1 1 300px; min-width: 0 }
    .dshh-verbatim { font: 12px/1.6 var(--ds-font-family-code); white-space: pre-wrap; max-height: 240px;
      overflow-y: auto; padding-left: 10px; border-left: 2px solid var(--dsw-alias-border-l2) }
    .dshh-verbatim p { min-height: 1.6em }
    .dshh summary { cursor: pointer; width: fit-content; color: var(--dsw-alias-label-secondary) }
    .dshh-evidence { margin-top: 4px; padding: 4px 12px 10px; gap: 2px; max-height: 340px; overflow-y: auto;
      border: var(--dshh-line); border-radius: 8px; background: var(--dsw-alias-bg-layer-1) }
    .dshh-evidence > *, .dshh-page section > * { flex: none }
    .dshh-evidence .dshh-verbatim { max-height: none }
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
    .dshh button { cursor: pointer }
    .dshh button:hover, .dshh button[aria-current=true] { background: var(--dsw-alias-interactive-bg-hover) }
    .dshh button:disabled { opacity: .5; cursor: default }
    .dshh button[type=submit] { background: var(--dsw-alias-button-primary-fill);
      color: var(--dsw-alias-label-primary-foreground) }
    .dshh button.dshh-badge { display: flex; align-items: center; gap: 6px; padding: 1px 9px;
      border-radius: 99px; font-size: 12px; white-space: nowrap }
    .dshh button.dshh-badge[data-looping=true] { background: var(--dshh-tone); border-color: transparent;
      color: var(--dsw-alias-label-primary-foreground); font-weight: 600 }
    .dshh table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
    .dshh th { font-weight: 400; color: var(--dsw-alias-label-tertiary); white-space: nowrap }
    .dshh th, .dshh td { padding: 5px 8px; text-align: left; border-bottom: var(--dshh-line);
      overflow-wrap: break-word }
    .dshh .dshh-right { text-align: right; white-space: nowrap }
    .dshh-scroll { overflow-x: auto }
    .dshh-page { height: 100%; container-type: size }
    .dshh-panes { height: 100%; overflow-y: auto }
    .dshh-panes > section { padding: 20px 14px; box-sizing: border-box }
    .dshh-page .dshh-list { max-height: 42cqh; overflow-y: auto; margin: 0 -8px }
    .dshh-filters > * { flex: 1 1 130px; min-width: 0 }
    .dshh-filters > [type=search] { flex-basis: 100% }
    .dshh .dshh-list button { display: grid; grid-template-columns: 28px 1fr auto; gap: 0 8px; width: 100%;
      padding: 6px 8px; border: 0; text-align: left; font-variant-numeric: tabular-nums }
    .dshh-list b { text-align: right }
    .dshh-list small { font-size: 12px; color: var(--dsw-alias-label-tertiary) }
    .dshh-list button > span { white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
    .dshh-remarks:not(:empty) { display: block; padding: 8px }
    .dshh-facts { grid-column: 2 / 4 }
    .dshh-under { margin-left: 30px; padding-left: 2px; border-left: var(--dshh-line) }
    @container (min-width: 800px) {
      .dshh-panes { display: grid; grid-template: 100% / minmax(300px, 34%) 1fr }
      .dshh-panes > section { overflow-y: auto; padding: 24px }
      .dshh-panes > :first-child { border-right: var(--dshh-line); padding: 24px 18px 0 }
      .dshh-page section > .dshh-list { max-height: none; flex: 1 1 200px }
    }
    /* On a phone the menu of Settings would leave our page 130 px. While that is open, the menu lies above it. */
    @media (max-width: 600px) {
      [role=dialog]:has(.dshh) { flex-direction: column }
      [role=dialog]:has(.dshh) > nav { width: auto; gap: 8px }
      [role=dialog]:has(.dshh) > nav > :last-child { flex-flow: row wrap }
      [role=dialog]:has(.dshh) > nav + * { min-height: 0 }
    }`

  /** DSH's `t` only tells which language is wanted. */
  function speech(t) {
    const lang = t('language')
    return { lang, say: (message) => TRANSLATIONS[lang]?.[message] ?? message }
  }

  const gone = (say) => say('The dsh-health plugin has been removed from DSH, or turned off. Reload the page.')

  async function call(t, route, query, { body, signal } = {}) {
    const { lang, say } = speech(t)
    const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
    const response = await fetch(`api/${route}?${new URLSearchParams({ ...query, lang })}`, { ...post, signal })
      .catch(() => null)
    const answer = await response?.json().catch(() => null)
    if (response?.ok && answer) return answer
    throw new Error(answer?.error ?? {
      401: say('DSH has logged this page out. Open the address that DSH printed when it started.'),
      404: gone(say),
    }[response?.status] ?? say('DSH does not answer.'))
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

  /** A route's latest answer, or its `error`. It is asked again when `after` changes, and every `pace(answer)` ms. */
  function useAnswer(t, route, query, { pace, after } = {}) {
    const key = JSON.stringify([t('language'), query])
    const [state, setState] = React.useState({})
    const [round, again] = React.useReducer((n) => n + 1, 0)
    React.useEffect(() => {
      const stop = new AbortController()
      const { signal } = stop
      let timer
      async function ask(isFirst) {
        const began = performance.now()
        let pause = 1000
        if (isFirst || !document.hidden) {
          const next = await inTurn(route, () => call(t, route, query, { signal }))
            .then((answer) => ({ answer }), (error) => ({ error: error.message }))
          if (signal.aborted) return
          setState({ key, ...next })
          const everyMs = next.answer && pace?.(next.answer)
          if (next.answer && !everyMs) return
          // Slow answers, as for a very large store, are asked for less often.
          pause = next.error ? RETRY_MS : Math.max(everyMs, Math.min(3 * (performance.now() - began), RETRY_MS))
        }
        timer = setTimeout(ask, pause)
      }
      ask(true)
      return () => { stop.abort(); clearTimeout(timer) }
    }, [route, key, after, round])
    return { ...(state.key === key && state), stale: state.answer, again }
  }

  const styled = (style, text, key) => h('span', { key, className: `dshh-${style}`, 'data-tone': style }, text)
  const spans = (pairs) => pairs.map(([text, style], at) => styled(style, text, at))
  const lines = (texts) => texts.map((text, at) => h('p', { key: at }, spans(text)))

  function Table({ columns, rows }) {
    const cell = (tag) => (content, at) =>
      h(tag, { key: at, className: columns[at].right ? 'dshh-right' : undefined }, content)
    return h('div', { className: 'dshh-scroll' }, h('table', null,
      h('thead', null, h('tr', null, columns.map(({ title }) => title).map(cell('th')))),
      h('tbody', null, rows.map((row, at) => h('tr', { key: at }, row.map(spans).map(cell('td')))))))
  }

  /** What it holds is drawn, and so fetched, only while it is open. */
  function Fold({ title, children }) {
    const [isOpen, setOpen] = React.useState(false)
    return h('details', { onToggle: (event) => setOpen(event.currentTarget.open) },
      h('summary', null, title), isOpen && children)
  }

  function Evidence({ t, query }) {
    const { answer, error, again } = useAnswer(t, 'health.evidence', query)
    if (error) return h(Trouble, { t, error, again })
    return h('div', { className: 'dshh-evidence dshh-stack', 'data-health': 'evidence', tabIndex: 0 },
      answer ? blocks(t, answer.blocks) : styled('dim', speech(t).say('Reading the logs…')))
  }

  const BLOCKS = {
    heading: ({ text, level }) => h(`h${level}`, null, spans(text)),
    paragraph: (block) => h('div', null, lines(block.lines)),
    verbatim: (block) => h('div', { className: 'dshh-verbatim' }, lines(block.lines)),
    table: Table,
    item: ({ t, label, evidence, ...block }) => h('div', { className: 'dshh-item' },
      h('div', null, spans(label)),
      h('div', null, lines(block.lines),
        evidence && h(Fold, { title: speech(t).say('Evidence') }, h(Evidence, { t, query: evidence })))),
    folded: ({ t, title, ...block }) =>
      h(Fold, { title: spans(title) }, h('div', { className: 'dshh-stack' }, blocks(t, block.blocks))),
  }
  const blocks = (t, list) => list.map((block, at) => h(BLOCKS[block.type], { key: at, t, ...block }))

  function Trouble({ t, error, again }) {
    return h('div', { className: 'dshh-box dshh-row', 'data-tone': 'yellow', role: 'status' },
      h('span', { className: 'dshh-grow' }, error),
      again && h('button', { type: 'button', onClick: again }, speech(t).say('Try again')))
  }

  function Card({ t, sessionId, turn }) {
    const pace = ({ mayChange }) => mayChange && 3000
    const { answer, error, again } = useAnswer(t, 'health.card', { session: sessionId, to: turn.end.seq }, { pace })
    const card = (tone, content) =>
      h('div', { className: 'dshh dshh-card', 'data-health': 'card', 'data-tone': tone }, content)
    if (error) return card(undefined, h(Trouble, { t, again, error: speech(t).say('No health score: ') + error }))
    if (!answer) return null
    const { name, tone, bandName, frame, line } = answer
    return card(tone, frame
      ? h('div', { className: 'dshh-box dshh-stack', 'data-tone': frame },
        h('div', { className: 'dshh-row' }, h('b', null, styled(tone, `${name} · ${bandName}`)), styled('dim', line)),
        blocks(t, answer.blocks))
      : h('div', { className: 'dshh-quiet', title: line },
        h('i', { className: 'dshh-dot' }), h('span', null, `${name} · ${line}`)))
  }

  function Badge({ t, sessionId, useSessions, openPanel }) {
    const running = useSessions(({ byId }) => byId[sessionId]?.running)
    const pace = ({ subagentsRun }) => running || subagentsRun ? 1000 : 10_000
    const { answer, error } = useAnswer(t, 'health.status', { session: sessionId }, { pace, after: running })
    if (!answer && !error) return null
    const loop = (running || answer?.isSubagentLooping) && answer?.loop
    const props = {
      type: 'button', className: 'dshh-badge', onClick: openPanel, title: error ?? loop?.message ?? answer.hint,
      'data-health': 'badge', 'data-looping': Boolean(loop), 'data-tone': loop ? 'red' : answer?.tone,
    }
    return h('div', { className: 'dshh' }, h('button', props,
      !loop && h('i', { className: 'dshh-dot' }),
      loop ? answer.loopName : answer?.name ?? `${speech(t).say('Health')} ?`))
  }

  function Icon({ size = 16 }) {
    const stroke = { fill: 'none', stroke: 'currentColor', strokeWidth: 1.3, strokeLinejoin: 'round' }
    return h('svg', { width: size, height: size, viewBox: '0 0 16 16', 'aria-hidden': true, ...stroke },
      h('path', { d: 'M1.5 8.5h3l2-5.5 3 10 2-4.5h3' }))
  }

  function page(load) {
    const shared = { React, call, useAnswer, speech, styled, spans, blocks, Trouble }
    const Gone = ({ t }) => h('div', { className: 'dshh' }, h(Trouble, { error: gone(speech(t).say) }))
    const Page = React.lazy(() => load().then((pageFrom) => ({ default: pageFrom(shared) }), () => ({ default: Gone })))
    return (props) => h(React.Suspense, null, h(Page, props))
  }

  return {
    inject: ['slots', 'locale'],
    apply(ctx) {
      const id = 'dsh-health'
      const languages = ['en', ...Object.keys(TRANSLATIONS)].map((language) => [language, { language }])
      ctx.effect(() => ctx.locale.register(id, Object.fromEntries(languages)))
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
      put('sidebar.panellist', { ...listed, label: () => speech(ctx.locale.bind(id)).say('Health') }, Icon)
      put('main', { key: id }, page(() => require.async('./client.panel.js')))
      put('settings.section', { ...listed, label: () => 'Verdict' }, page(() => require.async('./client.verdict.js')))
    },
  }
} })

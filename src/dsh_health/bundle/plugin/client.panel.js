// The Health panel. client.js loads it when it is first opened, and hands it the parts that they share.
window.__ModuleLoader__.load({ id: 'dsh-health-live', chunk: 'client.panel.js', factory: () => (shared) => {
  const { React, useAnswer, speech, styled, spans, blocks, Trouble } = shared
  const h = React.createElement
  const PAGE = 50
  const TYPING_PAUSE_MS = 200

  function Report({ t, session, place }) {
    const { answer, error, again } = useAnswer(t, 'health.report', { session }, { pace: () => 2000 })
    const { say } = speech(t)
    return h('section', { className: 'dshh-stack', 'data-health': 'report', ref: place },
      error && h(Trouble, { t, error, again }),
      answer?.mirrorError && h(Trouble, { error: say('The mirror is not written: ') + answer.mirrorError }),
      answer ? blocks(t, answer.blocks) : !error && styled('dim', say('Reading the logs…')))
  }

  function Filters({ t, folders, query, change }) {
    const { say } = speech(t)
    const typing = React.useRef()
    function search({ target }) {
      clearTimeout(typing.current)
      typing.current = setTimeout(() => change({ search: target.value }), TYPING_PAUSE_MS)
    }
    const select = (name, label, options) => h('select', {
      'aria-label': label, value: query[name], onChange: (event) => change({ [name]: event.target.value }),
    }, options.map(([value, text]) => h('option', { key: value, value }, text)))
    return h('div', { className: 'dshh-row dshh-filters' },
      h('input', {
        type: 'search', 'aria-label': say('Filter'), placeholder: say('Filter by title, id or alarm'), onChange: search,
      }),
      select('sort', say('Order'), [
        ['score', say('Worst first')], ['time', say('Newest first')],
        ['cost', say('Costliest first')], ['tokens', say('Most tokens first')]]),
      select('folder', say('Workspace'), [['', say('All workspaces')], ...folders]),
      h('label', { className: 'dshh-row' },
        h('input', { type: 'checkbox', onChange: (event) => change({ alarmed: event.target.checked ? 'yes' : '' }) }),
        say('Only with alarms')))
  }

  function Rows({ sessions, shown, show }) {
    const [unfolded, setUnfolded] = React.useState({})
    const button = (isUnder, props, ...content) =>
      h('div', { className: isUnder ? 'dshh-under' : undefined }, h('button', { type: 'button', ...props }, ...content))
    return sessions.map(({ id, under, folded, unfolds, mark, name, age, facts }, at) => (!folded || unfolded[under]) &&
      h(React.Fragment, { key: `${at} ${id}` },
        button(under, { title: id, 'data-session': id, 'aria-current': id === shown, onClick: () => show(id) },
          h('b', null, spans(mark)), h('span', null, spans(name)), h('small', null, age),
          h('small', { className: 'dshh-facts' }, spans(facts))),
        unfolds && button(true, {
          'aria-expanded': Boolean(unfolded[unfolds.id]),
          onClick: () => setUnfolded({ ...unfolded, [unfolds.id]: !unfolded[unfolds.id] }),
        }, h('b', { className: 'dshh-dim', 'aria-hidden': true }, unfolded[unfolds.id] ? '▾' : '▸'),
        h('small', null, unfolds.label))))
  }

  return function Panel({ t, useSessions }) {
    const { say } = speech(t)
    const report = React.useRef()
    const [query, change] = React.useReducer((old, changes) => ({ ...old, limit: PAGE, ...changes }),
      { limit: PAGE, sort: 'score', search: '', folder: '', alarmed: '' })
    const [picked, pick] = React.useState()
    const open = useSessions(({ ids, byId }) => ids.find((id) => byId[id]?.retainedBy?.mainView && !byId[id].blank))
    const { stale: list, error, again } = useAnswer(t, 'health.sessions', query, { pace: () => 3000 })
    const shown = picked ?? open ?? list?.sessions[0]?.id
    React.useEffect(() => pick(shown), [shown]) // the report stays when the list's order changes
    const show = (id) => {
      pick(id)
      report.current.scrollTo({ top: 0 })
      report.current.scrollIntoView({ block: 'nearest' })
    }
    return h('div', { className: 'dshh dshh-page', 'data-health': 'panel' }, h('div', { className: 'dshh-panes' },
      h('section', { className: 'dshh-stack', 'data-health': 'sessions' },
        h(Filters, { t, query, change, folders: list?.folders ?? [] }),
        error ? h(Trouble, { t, error, again }) : styled('dim', list?.tally ?? say('Reading the logs…')),
        list && h('div', { className: 'dshh-list' },
          h('div', { className: 'dshh-remarks' }, blocks(t, list.troubles)),
          h(Rows, { sessions: list.sessions, shown, show }),
          list.hasMore && h('button', { type: 'button', onClick: () => change({ limit: query.limit * 4 }) },
            h('b'), say('Show more')),
          h('small', { className: 'dshh-remarks' }, blocks(t, list.remarks)))),
      shown && h(Report, { t, session: shown, place: report })))
  }
} })

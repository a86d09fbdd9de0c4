// The Verdict page in Settings. client.js loads it when it is first opened, and hands it the parts that they share.
window.__ModuleLoader__.load({ id: 'dsh-health-live', chunk: 'client.verdict.js', factory: () => (shared) => {
  const { React, call, useAnswer, speech, styled, spans, blocks, Trouble } = shared
  const h = React.createElement

  const row = (...children) => h('div', { className: 'dshh-row' }, ...children)
  const box = (props, ...children) => h('div', { className: 'dshh-box dshh-stack', ...props }, ...children)
  const section = (name, title, ...children) =>
    h('section', { className: 'dshh-stack', 'data-health': name }, h('h2', null, title), ...children)

  function AddRule({ t, busy, act }) {
    const { say } = speech(t)
    const [text, setText] = React.useState('')
    const [guard, setGuard] = React.useState('')
    async function submit(event) {
      event.preventDefault()
      if (!(await act('rules', { action: 'learn', text, guard }))?.done) return
      setText('')
      setGuard('')
    }
    const input = (label, placeholder, value, set) => h('input', {
      className: 'dshh-grow', 'aria-label': label, placeholder, value, onChange: (event) => set(event.target.value),
    })
    return h('form', { className: 'dshh-stack', onSubmit: submit },
      row(input(say('Rule'), say('A rule, such as: never commit .env'), text, setText)),
      row(input(say('Guard'), say('Optional: a shell command that exits 0 while it holds'), guard, setGuard),
        h('button', { type: 'submit', disabled: busy || !text.trim() }, say('Add rule'))))
  }

  function Progress({ t, query }) {
    const { answer } = useAnswer(t, 'verdict.progress', query, { pace: () => 500 })
    return h('div', { className: 'dshh-row', role: 'status' }, h('progress'), styled('dim', answer?.line))
  }

  function Workspace({ t, workspace }) {
    const { say } = speech(t)
    const query = { workspace }
    const [round, refresh] = React.useReducer((n) => n + 1, 0)
    const { answer: page, error } = useAnswer(t, 'verdict.page', query, { after: round })
    const comparison = useAnswer(t, 'verdict.comparison', query, { after: round })
    const [last, setLast] = React.useState({}) // the latest action, and the `place` that shows how it went
    const busy = Boolean(last.body && !last.answer && !last.error)

    async function act(place, body) {
      setLast({ place, body })
      const done = await call(t, 'verdict.act', query, { body })
        .then((answer) => ({ answer }), ({ message }) => ({ error: message }))
      setLast({ place: done.answer?.place ?? place, body, ...done })
      refresh()
      return done.answer
    }
    const button = (label, onClick) => h('button', { type: 'button', disabled: busy, onClick }, label)
    function outcomeAt(place) {
      if (last.place !== place) return null
      if (busy) return h(Progress, { t, query })
      if (last.error) return h(Trouble, { error: last.error })
      const said = h('div', { role: 'status' }, blocks(t, last.answer.blocks))
      return !last.answer.yes ? said : box({ 'data-tone': 'yellow' }, said, row(
        button(last.answer.yes, () => act(place, { ...last.body, confirmed: true })),
        button(say('Keep'), () => setLast({}))))
    }
    const snapshot = (slot, label) =>
      row(button(label, () => act('comparison', { action: 'snap', slot })), styled('dim', page.snapshots[slot]))

    if (error) return h(Trouble, { t, error, again: refresh })
    if (!page) return styled('dim', say('Reading the rules…'))
    return h('div', { className: 'dshh-stack', 'aria-busy': busy },
      styled('code', page.root),
      page.banners.map((banner, at) => box({ key: at, 'data-tone': 'yellow', role: 'status' }, blocks(t, banner))),
      blocks(t, page.notes),
      section('rules', say('Rules'),
        row(h('span', { className: 'dshh-grow dshh-dim' }, page.tally),
          button(say('Refresh'), () => { setLast({}); refresh() }),
          button(say('Run check'), () => act('rules', { action: 'check' }))),
        h(AddRule, { t, busy, act }),
        outcomeAt('rules'),
        page.rules.map(({ id, text, tone, outcome, ...rule }) => box({ key: id, 'data-tone': tone, 'data-rule': id },
          row(h('b', { className: 'dshh-grow' }, text), h('span', { 'data-health': 'outcome' }, spans(outcome)),
            button(say('Forget'), () => act(id, { action: 'forget', id }))),
          outcomeAt(id),
          blocks(t, rule.blocks)))),
      section('skills', say('Skill candidates'),
        styled('dim', say('Procedures that keep succeeding, in healthy DSH sessions or in recorded ones.')),
        page.skills.length === 0 && h('p', null, say('None yet.')),
        page.skills.map(({ key, name, title, tally, ...skill }) => box({ key, 'data-skill': name },
          row(h('b', { className: 'dshh-grow' }, title), styled('dim', tally),
            button(say('Write skill'), () => act(key, { action: 'writeSkill', key }))),
          outcomeAt(key),
          blocks(t, skill.blocks)))),
      section('comparison', say('Before and after'),
        snapshot('before', say('Snapshot before')),
        snapshot('after', say('Snapshot after')),
        outcomeAt('comparison'),
        comparison.error && h(Trouble, { error: comparison.error }),
        comparison.answer && blocks(t, comparison.answer.blocks)))
  }

  return function VerdictPage({ t, useWorkspaces, useSessions }) {
    const { say } = speech(t)
    const workspaces = useWorkspaces(({ items }) => items)
    const open = useSessions(({ ids, byId }) => ids.find((id) => byId[id]?.retainedBy?.mainView))
    const names = useAnswer(t, 'verdict.workspaces', {}, { after: workspaces.length }).answer
    const [picked, pick] = React.useState()
    const chosen = workspaces.find(({ workspaceId }) => workspaceId === picked)
      ?? workspaces.find(({ sessionIds }) => sessionIds.includes(open)) ?? workspaces[0]
    return h('div', { className: 'dshh dshh-stack', 'data-health': 'verdict' },
      row(h('h1', { className: 'dshh-grow' }, 'Verdict'),
        chosen && h('select', {
          'aria-label': say('Workspace'),
          value: chosen.workspaceId,
          onChange: (event) => pick(event.target.value),
        }, workspaces.map(({ workspaceId: id, path }) => h('option', { key: id, value: id }, names?.[path] ?? path)))),
      chosen
        ? h(Workspace, { key: chosen.workspaceId, t, workspace: chosen.workspaceId })
        : styled('dim', say('Add a workspace first. Rules belong to one.')))
  }
} })

// Three charts over one axis of steps. Pointer, touch and keys all choose a step, which opens beneath them.
const RIGHT = 8, TOP = 18, LANE = 22, AXIS = 22, NARROWEST = 2, FEWEST_IN_VIEW = 8, TAP_SLOP = 6;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const charts = byId("charts");
const turnStarts = hasTurns ? range(0, length).filter((position) => steps.turn[position] !== steps.turn[position - 1]) : [];

let view = { from: 0, to: length };
let chosenStep = null, chosenFinding = null;

const left = () => (charts.clientWidth < 600 ? 62 : 124);
const plotWidth = () => Math.max(charts.clientWidth - left() - RIGHT, 50);
const inView = (position) => position >= view.from && position < view.to;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// When steps outnumber pixels they share a column, so that drawing is as quick for 100,000 steps as for 100.
function measure() {
  const shown = view.to - view.from, start = left(), width = plotWidth();
  const count = Math.min(shown, Math.floor(width / NARROWEST)), pitch = width / count;
  const gap = pitch > 5 ? Math.max(Math.min(pitch * 0.15, 3), pitch - 60) : 0;
  return {
    left: start,
    width,
    barWidth: pitch - gap,
    columnOf: (position) => Math.floor(((position - view.from) * count) / shown),
    barX: (column) => start + column * pitch + gap / 2,
    x: (position) => start + ((position - view.from) / shown) * width,
  };
}

function shape(svg, tag, className, attributes, text = "") {
  const node = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) node.setAttribute(name, value);
  node.textContent = text;
  return svg.appendChild(node);
}
const box = (svg, className, x, y, width, height) => shape(svg, "rect", className, { x, y, width, height });
const sideLabel = (svg, grid, y, text) => shape(svg, "text", "", { x: grid.left - 8, y: y + 4, "text-anchor": "end" }, text);

// Gives a function that writes a label on one line, unless it would cover an earlier one.
function labeller(svg, grid, y) {
  const taken = [];
  return (className, wanted, text) => {
    const width = 6.5 * text.length + 6, x = wanted + width > grid.left + grid.width ? wanted - width : wanted + 4;
    if (taken.some(([from, to]) => x < to && from < x + width)) return;
    taken.push([x, x + width]);
    shape(svg, "text", className, { x, y }, text);
  };
}

// Loops, gaps, turns and the chosen step run through every chart. Each chart has room to name one sort of them.
function begin(id, grid, floor, below) {
  const svg = byId(id), write = labeller(svg, grid, 12), named = { calls: "episode", context: "gap", spending: "turn" }[id];
  const label = (className, x, text) => className === named && write(className, x, text);
  svg.replaceChildren();
  svg.setAttribute("height", floor + below);
  for (const { kind, steps: cited } of findings.filter((finding) => finding.loop && finding.steps.length)) {
    const from = Math.max(cited[0], view.from), to = Math.min(cited.at(-1) + 1, view.to);
    if (from >= to) continue;
    box(svg, "loop", grid.x(from), 0, Math.max(grid.x(to) - grid.x(from), NARROWEST), floor);
    label("episode", grid.x(from), kind);
  }
  const gaps = data.gaps.toSorted((a, b) => b[1] - a[1]).map(([position, , text]) => ["gap", position, text]);
  const turns = turnStarts.map((position) => ["turn", position, fill(words.turn, { turn: steps.turn[position] })]);
  const crowded = new Set();
  for (const [className, position, text] of [...gaps, ...turns].filter(([, position]) => inView(position))) {
    const x = grid.x(position), slot = `${className} ${Math.floor(x / 6)}`;
    if (crowded.has(slot)) continue;
    crowded.add(slot);
    shape(svg, "line", className, { x1: x, x2: x, y1: className === named ? 0 : TOP - 4, y2: floor });
    label(className, x, text);
  }
  if (chosenStep !== null && inView(chosenStep)) {
    box(svg, "cursor", grid.barX(grid.columnOf(chosenStep)) - 2, TOP - 4, grid.barWidth + 4, floor - TOP + 4);
  }
  return svg;
}

function drawCalls(grid) {
  const floor = TOP + lanes.length * LANE, svg = begin("calls", grid, floor, 12);
  // `outcomes` runs from the mildest to the worst, and a shared column shows its worst.
  const worst = lanes.map(() => []), letters = Math.floor((grid.left - 8) / 6.2);
  for (let position = view.from; position < view.to; position++) {
    const column = grid.columnOf(position);
    for (const [lane, outcome] of steps.marks[position]) worst[lane][column] = Math.max(worst[lane][column] ?? 0, outcome);
  }
  lanes.forEach((name, lane) => {
    const y = TOP + lane * LANE, half = Math.floor((letters - 1) / 2);
    sideLabel(svg, grid, y + LANE / 2, name.length > letters ? `${name.slice(0, letters - 1 - half)}…${name.slice(-half)}` : name);
    box(svg, "rule", grid.left, y + LANE / 2, grid.width, 1);
    worst[lane].forEach((outcome, column) => box(svg, `call ${outcomes[outcome]}`, grid.barX(column), y + 4, grid.barWidth, LANE - 8));
  });
  for (const position of chosenFinding?.steps.filter(inView) ?? []) {
    shape(svg, "path", "evidence", { d: `M${grid.barX(grid.columnOf(position)) + grid.barWidth / 2} ${floor + 1}l5 8h-10z` });
  }
}

// A shared column shows its step that is tallest in the first layer.
function drawBars(id, grid, height, below, layers, format) {
  const floor = TOP + height, svg = begin(id, grid, floor, below), heights = layers[0][1], tallest = [];
  for (let position = view.from; position < view.to; position++) {
    const column = grid.columnOf(position);
    if (!(heights[tallest[column]] >= heights[position])) tallest[column] = position;
  }
  const most = Math.max(...tallest.map((position) => heights[position]));
  for (const share of most ? [0, 1] : [0]) {
    box(svg, "rule", grid.left, floor - share * height, grid.width, 1);
    sideLabel(svg, grid, floor - share * height, share ? format(most) : "0");
  }
  tallest.forEach((position, column) => {
    for (const [className, values] of layers) {
      const tall = Math.max((values[position] / most) * height, 1);
      if (values[position] > 0) box(svg, className, grid.barX(column), floor - tall, grid.barWidth, tall);
    }
  });
  return { svg, floor };
}

function drawContext(grid) {
  const { svg, floor } = drawBars("context", grid, 100, 8, [["fresh", steps.context], ["cached", steps.cached]], compact.format);
  const marks = new Map();
  for (const [position, outcome] of data.compactions.filter(([position]) => inView(position))) {
    const x = Math.round(grid.x(position + 1)) - 1;
    marks.set(`${outcome} ${x}`, [outcome, x]);
  }
  for (const [outcome, x] of marks.values()) box(svg, `compaction ${outcome}`, x, 4, 2, outcome === "prune" ? 8 : floor - 4);
}

// The axis gives each step's number in its turn, as findings do: round numbers, and a turn's first.
function drawSpending(grid) {
  const [values, format] = data.cost?.amount ? [steps.cost, money] : [steps.output, compact.format];
  const { svg, floor } = drawBars("spending", grid, 60, AXIS, [["spent", values]], format);
  const least = ((view.to - view.from) * 44) / grid.width, power = 10 ** Math.max(Math.floor(Math.log10(least)), 0);
  const stride = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
  let free = 0;
  for (let position = view.from; position < view.to; position++) {
    const number = steps.number[position], x = grid.x(position + 0.5);
    if (number === null || (number % stride && number !== 1) || x < free) continue;
    shape(svg, "text", "tick", { x, y: floor + 16, "text-anchor": "middle" }, number);
    free = x + 30;
  }
}

function show(from, to) {
  const shown = Math.min(to - from, length), start = clamp(from, 0, length - shown);
  view = { from: start, to: start + shown };
  byId("zoom-in").disabled = shown <= FEWEST_IN_VIEW;
  byId("zoom-out").disabled = shown === length;
  byId("reset").disabled = shown === length && !chosenFinding;
  for (const draw of [drawCalls, drawContext, drawSpending]) draw(measure());
}

function showAround(centre, shown) {
  const from = centre - Math.floor(shown / 2);
  show(from, from + shown);
}

function zoom(factor) {
  const centre = chosenStep !== null && inView(chosenStep) ? chosenStep : Math.floor((view.from + view.to) / 2);
  showAround(centre, Math.max(Math.round((view.to - view.from) * factor), FEWEST_IN_VIEW));
}

function describe(position) {
  const { name, text } = gistOf(position);
  return [placeOf(position, true), `${name} ${text.slice(0, 50)}`.trim(), factsOf(position), growthOf(position)].filter(Boolean).join(" · ");
}

function choose(position) {
  chosenStep = clamp(position, 0, length - 1);
  charts.ariaValueNow = chosenStep + 1;
  charts.ariaValueText = describe(chosenStep);
  byId("chosen").replaceChildren(stepRow(chosenStep, { cited: chosenFinding?.seqs, open: true }));
  if (inView(chosenStep)) show(view.from, view.to);
  else showAround(chosenStep, view.to - view.from);
}

const move = (by) => choose(chosenStep === null ? view.from : chosenStep + by);

function pointed(event) {
  const share = (event.clientX - charts.getBoundingClientRect().left - left()) / plotWidth();
  return clamp(Math.floor(view.from + share * (view.to - view.from)), view.from, view.to - 1);
}

let press = null;
const dragged = (event) => [Math.min(press.position, pointed(event)), Math.max(press.position, pointed(event)) + 1];
const isDrag = (event) => Math.abs(event.clientX - press.x) > TAP_SLOP && pointed(event) !== press.position;
charts.onpointerdown = (event) => {
  if (event.button) return;
  press = { position: pointed(event), x: event.clientX, selection: charts.appendChild(element("div", "selection")) };
  charts.setPointerCapture(event.pointerId);
};
charts.onpointermove = (event) => {
  byId("readout").textContent = describe(pointed(event));
  if (!press || !isDrag(event)) return;
  const [from, to] = dragged(event).map(measure().x);
  Object.assign(press.selection.style, { left: `${from}px`, width: `${to - from}px` });
};
charts.onpointerup = charts.onpointercancel = (event) => {
  if (!press) return;
  if (event.type === "pointerup" && isDrag(event)) show(...dragged(event));
  else if (event.type === "pointerup") choose(press.position);
  press.selection.remove();
  press = null;
};
const hint = byId("readout").textContent;
charts.onpointerleave = () => (byId("readout").textContent = hint);
charts.onkeydown = (event) => {
  const action = {
    ArrowLeft: () => move(-1),
    ArrowRight: () => move(1),
    PageUp: () => move(-10),
    PageDown: () => move(10),
    Home: () => choose(0),
    End: () => choose(length - 1),
    "+": () => zoom(0.5),
    "=": () => zoom(0.5),
    "-": () => zoom(2),
    Escape: () => byId("reset").click(),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

for (const link of document.querySelectorAll("a[data-finding]")) {
  link.onclick = () => {
    chosenFinding = findings[link.dataset.finding];
    const from = chosenFinding.steps[0] ?? 0, to = (chosenFinding.steps.at(-1) ?? 0) + 1, margin = Math.ceil((to - from) / 10) + 3;
    show(from - margin, to + margin);
    choose(from);
  };
}
byId("earlier").onclick = () => move(-1);
byId("later").onclick = () => move(1);
byId("zoom-in").onclick = () => zoom(0.5);
byId("zoom-out").onclick = () => zoom(2);
byId("reset").onclick = () => {
  chosenFinding = null;
  show(0, length);
};
charts.ariaValueMax = length;
charts.ariaValueNow = 1;
addEventListener("resize", () => show(view.from, view.to));
show(0, length);
for (const key of charts.querySelectorAll("[data-of]")) key.hidden = !charts.querySelector(`svg :is(${key.dataset.of})`);

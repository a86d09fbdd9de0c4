"use strict";
const PAGE_ROWS = 100;
const byId = (id) => document.getElementById(id);

const sessions = JSON.parse(byId("data").textContent).map(
  ([score, band, id, title, project, models, kinds, updated, steps, tokens, tokensText, cost, costText, path, details]) => ({
    score, band, id, title, project, models, kinds, updated, steps, tokens, tokensText, cost, costText, path, details,
    name: (title || id).toLowerCase(),
    alarms: kinds.join(", "),
    searchable: [id, title, project, models, path, ...kinds].join(" ").toLowerCase(),
  }),
);
let matching = sessions;
let first = 0;

// Text only ever enters the page as text nodes.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function localTime(stamp) {
  const time = new Date(stamp);
  if (isNaN(time)) return "";
  return new Date(time - time.getTimezoneOffset() * 60000).toISOString().slice(0, 16).replace("T", " ");
}

const quoting = (message) => message.split("`").map((part, at) => (at % 2 ? element("code", "", part) : part));

function detailsRow(session) {
  const findings = session.details.flatMap(([severity, kind, message, advice]) => [
    element("p", "", element("b", severity, kind), " ", ...quoting(message)),
    element("p", "dim", advice),
  ]);
  const about = element("p", "dim", [session.id, session.models, session.project].filter(Boolean).join(" · "));
  const cell = element("td", "", ...findings, about, element("p", "dim", element("code", "", session.path)));
  cell.colSpan = 8;
  return element("tr", "details", cell);
}

function sessionRow(session) {
  const row = element(
    "tr",
    "session",
    element("td", session.band, session.score),
    element("td", "", session.title || session.id, element("small", "", session.title && session.id)),
    element("td", "dim", session.project),
    element("td", session.details[0]?.[0] ?? "", session.alarms),
    element("td", "dim", localTime(session.updated)),
    element("td", "right", session.steps.toLocaleString("en")),
    element("td", "right", session.tokensText),
    element("td", "right", session.costText),
  );
  row.tabIndex = 0;
  row.onclick = () => {
    if (row.nextSibling?.className === "details") row.nextSibling.remove();
    else row.after(detailsRow(session));
  };
  row.onkeydown = (event) => event.key === "Enter" && row.click();
  return row;
}

function showFrom(start) {
  first = start;
  const shown = matching.slice(first, first + PAGE_ROWS);
  byId("sessions").tBodies[0].replaceChildren(...shown.map(sessionRow));
  const range = `${first + 1}–${first + shown.length} / ${matching.length.toLocaleString("en")}`;
  byId("count").textContent = shown.length ? range : "0";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_ROWS >= matching.length;
}

function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const kind = byId("kind").value;
  const hasKind = ({ kinds }) => !kind || (kind === "*" ? kinds.length > 0 : kinds.includes(kind));
  matching = sessions.filter((session) => hasKind(session) && words.every((word) => session.searchable.includes(word)));
  showFrom(0);
}

function sortBy(header) {
  const key = header.dataset.key;
  const current = header.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : ["score", "name", "project"].includes(key);
  document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  sessions.sort((a, b) => ((a[key] > b[key]) - (a[key] < b[key])) * (ascending ? 1 : -1));
  filter();
}

for (const header of document.querySelectorAll("[data-key]")) header.onclick = () => sortBy(header);
byId("filter").oninput = byId("kind").onchange = filter;
byId("previous").onclick = () => showFrom(first - PAGE_ROWS);
byId("next").onclick = () => showFrom(first + PAGE_ROWS);
filter();

const PAGE_ROWS = 20;

const sessions = data.map(
  ([score, style, id, title, project, models, kinds, alarmsCell, updated, steps, tokens, cost, tokensText, costText, path, details]) => ({
    style, id, title, project, models, kinds, alarmsCell, updated, steps, tokens, cost, tokensText, costText, path, details,
    score: score ?? Infinity,
    name: (title || id).toLowerCase(),
    alarms: kinds.join(", "),
    searchable: [id, title, project, models, path, ...kinds].join(" ").toLowerCase(),
  }),
);
let matching = sessions;
let first = 0;

function localTime(milliseconds) {
  const time = new Date(milliseconds ?? NaN);
  if (isNaN(time)) return "";
  return new Date(time - time.getTimezoneOffset() * 60000).toISOString().slice(0, 16).replace("T", " ");
}

function detailsRow(session) {
  const facts = [session.id, session.models, session.project, localTime(session.updated), session.path];
  const about = element("p", "dim", facts.filter(Boolean).join(" · "));
  const cell = element("td", "", ...session.details.map(line), about);
  cell.colSpan = 8;
  return element("tr", "details", cell);
}

function sessionRow(session) {
  const opener = element("button", "opener", isFinite(session.score) ? session.score : "-");
  opener.ariaExpanded = false;
  opener.ariaLabel = `${opener.textContent} ${session.title || session.id}`;
  const row = element(
    "tr",
    "session",
    element("td", session.style, opener),
    element("td", "", session.title || session.id, element("small", "", session.title && session.id)),
    element("td", "dim", session.project),
    element("td", session.alarmsCell[1], session.alarmsCell[0]),
    element("td", "dim", localTime(session.updated)),
    element("td", "right", session.steps.toLocaleString("en")),
    element("td", "right", session.tokensText),
    element("td", "right", session.costText),
  );
  row.onclick = () => {
    opener.ariaExpanded = opener.ariaExpanded === "false";
    if (opener.ariaExpanded === "true") row.after(detailsRow(session));
    else row.nextSibling.remove();
  };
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

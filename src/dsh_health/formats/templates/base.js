"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Text only ever enters the page as text nodes.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

// A line of formats/document.py.
function line(spans) {
  return element("p", "", ...spans.map(([text, style]) => element(style === "code" ? "code" : "span", style, text)));
}

"use strict";
// What every page's scripts use. The user's text reaches a page as text nodes alone, so it stays text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Seconds as m:ss.s or h:mm:ss.s.
function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  const two = (value, decimals) => value.toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const hours = Math.floor(rounded / 3600), minutes = Math.floor(rounded / 60) % 60;
  return `${hours ? `${hours}:${two(minutes, 0)}` : minutes}:${two(rounded % 60, digits)}`;
}

const count = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

// One entry of a list of class "key".
const keyEntry = (background, ...words) => element(
  "li", {}, element("i", { style: `background: ${background}` }), ...words,
);

// A table row with a heading.
const factRow = (name, ...value) => element("tr", {}, element("th", {}, name), element("td", {}, ...value));

document.title = byId("title").textContent = data.title;

// The list of picks.

import { byId, html } from "./dom.js";
import { bare, listing, span } from "./words.js";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

let before = { subject: null, ranks: new Map() };

export function titleOf(kind, { item, about }) {
  if (kind === "links") return bare(item);
  return about.text || `${kind === "posts" ? "Post" : "Item"} ${item}`;
}

/** While the `subject` stays the same, each row tells how far it has moved. */
export function showList({ kind, picks }, subject, onChoose) {
  const list = byId("picks");
  const comparable = before.subject === subject && before.ranks.size > 0;
  const focused = document.activeElement.closest("#picks li")?.dataset.item;
  const tops = new Map([...list.children].map((row) => [row.dataset.item, row.offsetTop]));
  list.replaceChildren(
    ...picks.map((pick) => row(kind, pick, picks[0].score, comparable && move(pick, before.ranks), onChoose)),
  );
  list.hidden = !picks.length;
  for (const each of list.children) {
    if (each.dataset.item === focused) each.firstChild.focus({ preventScroll: true });
    const shift = tops.get(each.dataset.item) - each.offsetTop;
    if (comparable && shift && !calm.matches) {
      each.animate({ transform: [`translateY(${shift}px)`, "none"] }, { duration: 180, easing: "ease-out" });
    }
  }
  before = { subject, ranks: new Map(picks.map((pick) => [pick.item, pick.rank])) };
}

function move(pick, ranks) {
  if (!ranks.has(pick.item)) return html("span", { class: "move new" }, "new");
  const up = ranks.get(pick.item) - pick.rank;
  const [way, arrow] = up > 0 ? ["up", "↑"] : ["down", "↓"];
  return up && html("span", { class: `move ${way}`, "aria-label": `${way} ${Math.abs(up)}` }, arrow + Math.abs(up));
}

function row(kind, pick, best, moved, onChoose) {
  const { age, author, shares, shared_by: sharers } = pick.about;
  const facts = [
    author,
    age !== null && `${span(age)} old`,
    shares > (author ? 1 : 0) && `shared by ${listing(sharers.slice(0, 2), shares)}`,
    pick.popular && "popular",
  ];
  const button = html(
    "button",
    { type: "button", "aria-controls": "why" },
    html("span", { class: "rank" }, String(pick.rank), moved),
    html("span", { class: "what", dir: "auto" }, titleOf(kind, pick)),
    html("span", { class: "facts" }, facts.filter(Boolean).join(" · ")),
    html("span", { class: "score" }, pick.score.toPrecision(3)),
    html("span", { class: "bar", style: { "--filled": `${(100 * pick.score) / best}%` } }),
  );
  button.addEventListener("click", () => onChoose(pick.item));
  button.addEventListener("keydown", stepByArrows);
  return html("li", { "data-item": pick.item }, button);
}

function stepByArrows(event) {
  const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const next = way && event.currentTarget.parentElement[way]?.firstChild;
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

// The paths behind one pick: from the user on the left to the pick on the right, with a band for each walk.

import { byId, html, svg } from "./dom.js";
import { colourOf, titleOf } from "./list.js";
import { bare, capitalised, percent, spaced } from "./words.js";

const MOST_WALKS = 4;
const MOST_PATHS = 3;
const ROW = 29;
const BAND_GAP = 12;
const WIDEST_STOP = 170;

export function showWhy(user, kind, pick) {
  const panel = byId("why");
  const reasons = pick.reasons ?? [];
  const drawing = html("div", { id: "paths", role: "img", "aria-label": "The paths that the reasons below describe" });
  const opens = kind === "links" && /^https?:\/\//.test(pick.item);
  panel.replaceChildren(
    html(
      "div",
      { class: "about" },
      html("h3", {}, `Why number ${pick.rank}`),
      opens ? html("a", { href: pick.item, target: "_blank", rel: "noopener noreferrer" }, "Open link") : null,
      html("p", { dir: "auto" }, titleOf(kind, pick)),
    ),
    drawing,
    html("ul", { id: "reasons" }, ...reasons.map((reason) => sentence(reason, pick))),
  );
  draw(drawing, user, pick, reasons.slice(0, MOST_WALKS));
}

function sentence({ walk, score, text }, pick) {
  const row = html(
    "li",
    { style: { "--walk": colourOf(walk) } },
    html("span", { class: "part" }, percent(score / pick.score)),
    html("span", {}, html("b", {}, capitalised(spaced(walk))), " ", text),
  );
  const stress = (on) => {
    const drawn = [...byId("paths").querySelectorAll("[data-walk]")];
    const isDrawn = drawn.some((each) => each.dataset.walk === walk);
    for (const each of drawn) each.classList.toggle("faint", on && isDrawn && each.dataset.walk !== walk);
  };
  row.addEventListener("pointerenter", () => stress(true));
  row.addEventListener("pointerleave", () => stress(false));
  return row;
}

/** Places a walk's nodes in columns, and gives its paths as lists of them. Paths that meet share the node. */
function band(reason, top, left, right) {
  const paths = reason.paths.slice(0, MOST_PATHS).map((path) => (path.length ? path : [directStop(reason)]));
  const length = Math.max(...paths.map((path) => path.length));
  const columns = Array.from({ length }, () => new Map());
  const routes = paths.map((path) =>
    path.map((stop, n) => {
      const id = `${stop.label}:${stop.key}`;
      return columns[n].get(id) ?? columns[n].set(id, { ...stop }).get(id);
    }),
  );
  const rows = Math.max(...columns.map((column) => column.size));
  const slot = (right - left) / length;
  const width = Math.min(WIDEST_STOP, slot - Math.min(28, slot / 7));
  columns.forEach((column, n) =>
    [...column.values()].forEach((stop, place) =>
      Object.assign(stop, { x: left + (n + 0.5) * slot, y: top + ((place + 0.5) * rows * ROW) / column.size, width }),
    ),
  );
  return { routes, stops: columns.flatMap((column) => [...column.values()]), height: rows * ROW };
}

const directStop = ({ walk }) => ({ label: "Direct", key: walk, name: walk === "popular" ? "everybody" : spaced(walk) });

function stopName({ label, name }, width) {
  if (label === "Tweet") return `post ${name.length > 8 ? `…${name.slice(-6)}` : name}`;
  if (label !== "URL") return label === "Word" ? `“${name}”` : name;
  const [link, fits] = [bare(name), Math.floor((width - 14) / 6.4)];
  return link.length > fits ? `${link.slice(0, Math.floor(fits * 0.4))}…${link.slice(1 - Math.ceil(fits * 0.6))}` : link;
}

function curve(from, to) {
  const [x1, x2] = [from.x + from.width / 2, to.x - to.width / 2];
  return `M${x1} ${from.y}C${(x1 + x2) / 2} ${from.y} ${(x1 + x2) / 2} ${to.y} ${x2} ${to.y}`;
}

function draw(drawing, user, pick, reasons) {
  const width = drawing.clientWidth;
  const [end, margin] = width > 420 ? [20, 76] : [14, 40];
  let top = 0;
  const bands = reasons.map((reason) => {
    const placed = band(reason.paths.length ? reason : { ...reason, paths: [[]] }, top, margin, width - margin);
    top += placed.height + BAND_GAP;
    return { ...placed, reason };
  });
  const height = Math.max(ROW, top - BAND_GAP);
  const [start, goal] = [end, width - end].map((x) => ({ x, y: height / 2, width: 2 * end }));
  const at = ({ x, y, width }) => ({ left: `${x}px`, top: `${y}px`, width: `${width}px` });

  const lines = bands.map(({ routes, reason }) => {
    const curves = routes.flatMap((route) => [start, ...route].map((from, n) => curve(from, route[n] ?? goal)));
    return svg("path", {
      d: [...new Set(curves)].join(""),
      "stroke-width": 1 + (3 * reason.score) / pick.score,
      "data-walk": reason.walk,
      style: { stroke: colourOf(reason.walk) },
    });
  });
  const stops = bands.flatMap(({ stops, reason: { walk } }) =>
    stops.map((stop) =>
      html(
        "span",
        { class: `stop ${stop.label}`, title: stop.name, "data-walk": walk, style: { ...at(stop), "--walk": colourOf(walk) } },
        stopName(stop, stop.width),
      ),
    ),
  );
  drawing.style.height = `${height}px`;
  drawing.append(
    svg("svg", { width, height }, ...lines),
    ...stops,
    html("span", { class: "end user", title: user, style: at(start) }, "you"),
    html("span", { class: "end goal", style: at(goal) }, String(pick.rank)),
  );
}

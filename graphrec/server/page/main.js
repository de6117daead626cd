// The question lives in the address, under /recommend's own names. Everything shown follows from it.

import { byId, html } from "./dom.js";
import { showList } from "./list.js";
import { endOf, roomForBars, showTimeline } from "./timeline.js";
import { showTuning } from "./tuning.js";
import { showWhy } from "./why.js";
import { capitalised, counted, inUtc, iso } from "./words.js";

const PAGE = location.origin + location.pathname;
const REFRESH_MS = 3000;
const SLOW_MS = 1500;
const ADDRESS_MS = 150; // browsers refuse to change the address at every step of a drag
const narrow = matchMedia("(max-width: 860px)");
const why = byId("why");

let state = new URLSearchParams(location.search);
let methods, activity, answer, addressTimer, asking;

async function get(route, query = "", signal = null) {
  const response = await fetch(new URL(`${route}?${new URLSearchParams(query)}`, PAGE), { signal })
    .catch(() => Promise.reject(new Error("the server does not answer. Is it still running?")));
  const body = await response.json().catch(() => ({ error: `the server answered ${response.status}.` }));
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** Runs one `work` at a time. Calls that come meanwhile become a single one after it. */
function oneAtATime(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await work().catch(showProblem);
    }
    running = false;
  };
}

const settings = () => new Map(state.getAll("set").map((each) => each.split("=")));

/** A `step` is one that Back undoes. */
function change(values, { step = false } = {}) {
  for (const [name, value] of Object.entries(values)) {
    state.delete(name);
    for (const each of [value ?? []].flat()) state.append(name, each);
  }
  const address = `?${state}`.replaceAll("%3A", ":").replaceAll("%3D", "=");
  clearTimeout(addressTimer);
  if (step) history.pushState(null, "", PAGE + address);
  else addressTimer = setTimeout(() => history.replaceState(null, "", PAGE + address), ADDRESS_MS);
  if (Object.keys(values).every((name) => name === "pick")) return showChoice();
  if (step) asking?.abort(); // a slow method must not keep the next one waiting
  showQuestion();
  ask();
}

function showQuestion() {
  const method = methods.find((each) => each.name === state.get("method")) ?? methods[0];
  byId("method").value = method.name;
  for (const input of byId("kinds").querySelectorAll("input")) {
    input.checked = input.value === (state.get("kind") ?? answer?.kind ?? activity.kinds[0]);
    input.disabled = !method.kinds.includes(input.value);
  }
  byId("latest").setAttribute("aria-pressed", !state.has("time"));
  showTime();
  showTuning(method, settings(), (name, value) => {
    const values = [...settings().set(name, value)].filter(([, each]) => each !== null);
    change({ set: values.map((pair) => pair.join("=")) });
  });
}

function showTime() {
  const asked = /T.*Z$/.test(state.get("time")) ? state.get("time") : answer?.time;
  const time = Date.parse(asked) / 1000 || endOf(activity);
  showTimeline(activity, state.has("time") ? time : endOf(activity));
  if (document.activeElement !== byId("moment")) byId("moment").value = iso(time).slice(0, 16);
}

/** Nothing, if it is called off. */
async function recommend(query, method) {
  const { signal } = (asking = new AbortController());
  const slow = setTimeout(() => (byId("status").textContent = `waiting for ${method}…`), SLOW_MS);
  byId("answer").setAttribute("aria-busy", true);
  try {
    return await get("recommend", query, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(slow);
    byId("answer").removeAttribute("aria-busy");
  }
}

const ask = oneAtATime(async () => {
  const query = new URLSearchParams([...state, ["explain", true], ["describe", true]].filter(([name]) => name !== "pick"));
  const [user, method] = [query.get("user"), query.get("method") ?? methods[0].name];
  const found = await recommend(query, method);
  if (!found) return;
  const fresh = { ...found, user };
  const isSame = answer && JSON.stringify(fresh) === JSON.stringify(answer);
  const { kind, picks, time, cutoff } = (answer = fresh);
  const day = (text) => inUtc(Date.parse(text) / 1000, { dateStyle: "medium", timeStyle: "short" });

  document.title = `${capitalised(kind)} for ${user} · graphrec`;
  byId("heading").textContent = `${capitalised(kind)} for ${user}`;
  byId("status").textContent = `by ${method}${cutoff ? " (trained)" : ""}, as of ${day(time)}`;
  byId("problem").hidden = picks.length > 0;
  byId("problem").textContent = `${method} finds no ${kind} for ${user} by then. Try a later time or another method.`;
  if (!isSame) showList(answer, `${user} ${kind}`, choose);
  showQuestion();
  if (!isSame) showChoice();
});

function showProblem(error) {
  answer = undefined;
  byId("answer").hidden = byId("problem").hidden = false;
  byId("problem").textContent = capitalised(error.message);
  byId("heading").textContent = "No answer";
  byId("status").textContent = "";
  showList({ picks: [] });
  showChoice();
}

function choose(item) {
  change({ pick: narrow.matches && state.get("pick") === item ? null : item });
}

/** A wide page always explains a pick, beside the list. A narrow one does when asked, inside the list. */
function showChoice() {
  const picks = answer?.picks ?? [];
  const pick = picks.find((each) => each.item === state.get("pick")) ?? (narrow.matches ? undefined : picks[0]);
  const rows = [...byId("picks").children];
  rows.forEach((row, n) => row.firstChild.setAttribute("aria-expanded", picks[n] === pick));
  (pick && narrow.matches ? rows[picks.indexOf(pick)] : byId("side")).append(why);
  why.hidden = !pick;
  if (pick) showWhy(answer.user, answer.kind, pick);
}

/** Follows the store as it changes. */
const refresh = oneAtATime(async () => {
  if (!methods) {
    methods = await get("methods");
    byId("method").append(...methods.map(({ name }) => html("option", {}, name)));
  }
  byId("question").hidden = activity?.kinds.length === 0;
  const fresh = await get("activity", { bars: Math.min(1000, roomForBars()) });
  if (JSON.stringify(fresh) === JSON.stringify(activity)) return answer || !fresh.kinds.length || ask();
  if (String(fresh.kinds) !== String(activity?.kinds)) {
    const segment = (kind) => html("label", {}, html("input", { type: "radio", name: "kind", value: kind }), capitalised(kind));
    byId("kinds").replaceChildren(...fresh.kinds.map(segment));
  }
  activity = fresh;
  byId("empty").hidden = fresh.kinds.length > 0;
  byId("question").hidden = byId("answer").hidden = !fresh.kinds.length;
  if (!fresh.kinds.length) return;
  if (!state.get("user")) change({ user: (await get("users"))[0] });
  if (document.activeElement !== byId("user")) byId("user").value = state.get("user") ?? "";
  showQuestion();
  ask();
  const { posts, nodes } = await get("stats");
  const counts = [[posts, "post"], [nodes.User, "user"], [nodes.URL, "link"], [nodes.Item, "item"]];
  byId("stats").textContent = counts.filter(([count]) => count).map((each) => counted(...each)).join(" · ");
});

const suggest = oneAtATime(async () => {
  const names = await get("users", { q: byId("user").value });
  byId("users").replaceChildren(...names.map((name) => html("option", { value: name })));
});

function chooseUser() {
  const user = byId("user").value.trim();
  if (user && user !== state.get("user")) change({ user, pick: null }, { step: true });
}

function on(id, event, handle) {
  byId(id).addEventListener(event, ({ target }) => handle(target));
}

byId("question").addEventListener("submit", (event) => event.preventDefault());
byId("user").addEventListener("keydown", ({ key }) => key === "Enter" && chooseUser());
on("user", "input", suggest);
on("user", "change", chooseUser);
on("user", "focus", (input) => input.select());
on("kinds", "change", ({ value }) => change({ kind: value, pick: null }, { step: true }));
on("method", "change", ({ value }) => {
  const { kinds } = methods.find((each) => each.name === value);
  const kind = kinds.includes(state.get("kind") ?? activity.kinds[0]) ? state.get("kind") : kinds[0];
  change({ method: value, kind, set: null, preset: null }, { step: true });
});
on("time", "input", ({ value, max }) => change({ time: value === max ? null : iso(Number(value)) }));
on("moment", "change", ({ valueAsNumber }) => Number.isNaN(valueAsNumber) || change({ time: iso(valueAsNumber / 1000) }));
on("latest", "click", () => change({ time: null }, { step: true }));

addEventListener("popstate", () => {
  clearTimeout(addressTimer);
  state = new URLSearchParams(location.search);
  byId("user").value = state.get("user") ?? "";
  showQuestion();
  showChoice();
  ask();
});
addEventListener("resize", () => {
  if (!activity?.kinds.length) return;
  showTime();
  showChoice();
});
setInterval(() => document.hidden || refresh(), REFRESH_MS);
refresh();

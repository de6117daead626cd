// A slider for each of a method's weights.

import { byId, html } from "./dom.js";
import { spaced } from "./words.js";

const SYMBOLS = { alpha: "α", beta: "β", eta: "η", rho: "ρ" };
const FEW = 8;

let shown;

export function showTuning(method, values, onChange) {
  const weights = method.parameters.filter((each) => each.least !== null && each.default !== null && !each.fitting);
  if (shown !== method) {
    shown = method;
    Object.assign(byId("tuning"), { hidden: !weights.length, open: weights.length <= FEW || values.size > 0 });
    byId("tuning-name").textContent = `Weights of ${method.name}`;
    byId("parameters").replaceChildren(...weights.map((each) => slider(each, onChange)));
  }
  for (const { name, default: usual } of weights) {
    const input = byId(`set-${name}`);
    const value = Number(values.get(name) ?? usual);
    input.value = value;
    input.style.setProperty("--filled", `${(100 * (input.value - input.min)) / (input.max - input.min)}%`);
    input.parentElement.classList.toggle("changed", value !== usual);
    input.parentElement.querySelector(".value").textContent = value.toFixed(2);
  }
}

function slider({ name, default: usual, least, most }, onChange) {
  const max = Math.min(most ?? Infinity, usual < 1 ? 1 : 4 * usual);
  const input = html("input", { id: `set-${name}`, type: "range", min: least, max, step: usual && usual < 0.1 ? 0.01 : 0.05 });
  input.addEventListener("input", () => onChange(name, Number(input.value) === usual ? null : input.value));
  const label = html("label", { for: input.id }, name in SYMBOLS ? `${SYMBOLS[name]} (${name})` : spaced(name));
  return html("div", { class: "parameter" }, label, input, html("span", { class: "value" }));
}

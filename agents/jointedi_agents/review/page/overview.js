import { call } from "./api.js";
import { byId, element } from "./dom.js";

const COLOURS = "4e79a7 f28e2b e15759 76b7b2 59a14f edc948 b07aa1 ff9da7 9c755f 8c8c8c 2f4b7c a0cbe8".split(" ");
const [WIDTH, HEIGHT, LEFT, BOTTOM, TOP] = [900, 240, 52, 24, 10];

export async function refreshOverview() {
  const data = await call("overview", { hours: Number(byId("hours").value) });
  drawChart(data);
  fill("rising", ["term", "this period", "the one before"], data.rising);
  const rows = data.precision.map(([term, right, wrong]) => [
    term,
    right,
    wrong,
    `${Math.round((100 * right) / (right + wrong))}%`,
  ]);
  fill("precision", ["term", "confirmed", "rejected", "precision"], rows);
  fill("proposals", ["term", "category", "meaning"], data.proposals);
}

function fill(id, header, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell.toLocaleString())));
  const filled = [row("th", header), ...rows.map((cells) => row("td", cells))];
  byId(id).replaceChildren(...(rows.length ? filled : [row("td", ["None yet."])]));
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function drawChart({ start, step, bars, counts }) {
  const categories = [...new Set(counts.map(([, category]) => category))].sort();
  const colour = (category) => `#${COLOURS[categories.indexOf(category) % COLOURS.length]}`;
  const totals = Array(bars).fill(0);
  const stacked = counts.map(([bar, category, count]) => ({ bar, category, count, top: (totals[bar] += count) }));
  const highest = Math.max(4, ...totals);
  const unit = 10 ** Math.floor(Math.log10(highest / 4));
  const tick = Math.ceil(highest / 4 / unit) * unit;
  const y = (count) => HEIGHT - BOTTOM - (count / (4 * tick)) * (HEIGHT - BOTTOM - TOP);
  const width = (WIDTH - LEFT) / bars;
  const parts = { ...(step > 3600 && { month: "short", day: "numeric" }), hour: "2-digit", minute: "2-digit" };
  const when = (bar) => new Date((start + bar * step) * 1000).toLocaleString([], parts);

  byId("chart").setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  byId("chart").replaceChildren(
    ...[0, 1, 2, 3, 4].flatMap((line) => [
      shape("line", { x1: LEFT, x2: WIDTH, y1: y(line * tick), y2: y(line * tick) }),
      shape("text", { x: LEFT - 6, y: y(line * tick) + 4, "text-anchor": "end" }, (line * tick).toLocaleString()),
    ]),
    ...totals.flatMap((_, bar) => (bar % 4 ? [] : shape("text", { x: LEFT + bar * width, y: HEIGHT - 6 }, when(bar)))),
    ...stacked.map(({ bar, category, count, top }) =>
      shape(
        "rect",
        { x: LEFT + bar * width + 2, width: width - 4, y: y(top), height: y(0) - y(count), fill: colour(category) },
        shape("title", {}, `${when(bar)}, ${category}: ${count.toLocaleString()}`),
      ),
    ),
  );
  byId("legend").replaceChildren(
    ...categories.map((category) => {
      const swatch = element("i", {});
      swatch.style.background = colour(category);
      return element("li", {}, swatch, category);
    }),
  );
}

// The overview: how many atoms have how many tokens, at each level, against its aim and ceiling.

const PLOT = { width: 360, left: 54, right: 340, top: 40, bottom: 180, bins: 25 };

// The least of 1, 2, 5, 10, 20 and so on that is at least `value`.
function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= value);
}

// `counts` are sorted. A bar holds the counts above its left side, up to its right. The last also holds any outliers.
function histogram(level, counts) {
  const usual = counts[Math.ceil(0.98 * counts.length) - 1];
  const step = roundedUp(Math.max(usual, level.aim, level.ceiling) / PLOT.bins);
  const bins = Math.ceil(Math.max(usual, level.aim, level.ceiling) / step) + 1;
  const heights = Array(bins).fill(0);
  for (const count of counts) heights[Math.max(0, Math.min(bins, Math.ceil(count / step)) - 1)] += 1;
  const [tallest, isClipped] = [Math.max(...heights), counts.at(-1) > bins * step];
  const x = (tokens) => PLOT.left + ((PLOT.right - PLOT.left) * tokens) / (bins * step);
  const label = (text, at, y, anchor) => svg("text", { x: at, y, "text-anchor": anchor }, text);

  const bars = heights.map((height, at) => {
    const [from, size] = [at * step, Math.max(2, ((PLOT.bottom - PLOT.top) * height) / tallest)];
    const range = isClipped && at === bins - 1 ? `over ${from}` : `${from + 1} to ${from + step}`;
    const box = { x: x(from) + 0.5, y: PLOT.bottom - size, width: x(step) - x(0) - 1, height: size };
    const title = svg("title", {}, `${counted(height, "atom")} of ${range} tokens`);
    return height && svg("rect", { ...box, class: level.aim !== null && from >= level.aim ? "over" : "" }, title);
  });
  const limits = ["aim", "ceiling"].filter((name) => level[name] !== null).map((name, row) => {
    const [at, y] = [x(level[name]), 28 - 16 * row];
    const line = svg("line", { x1: at, x2: at, y1: y - 10, y2: PLOT.bottom });
    const text = `${name} ${number(level[name])}`;
    return svg("g", { class: name }, line, at < 130 ? label(text, at + 5, y, "start") : label(text, at - 5, y, "end"));
  });
  const ticks = [];
  for (let at = 0; at < bins * step; at += roundedUp((bins * step) / 6)) {
    ticks.push(label(number(at), x(at), PLOT.bottom + 16, "middle"));
  }
  return svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} 216`, role: "img", "aria-label": `Atoms by the tokens of their ${level.name}` },
    bars,
    limits,
    ticks,
    svg("line", { x1: PLOT.left, x2: PLOT.right, y1: PLOT.bottom, y2: PLOT.bottom }),
    label(number(tallest), PLOT.left - 5, PLOT.top + 9, "end"),
    label("atoms", PLOT.left - 5, PLOT.top + 23, "end"),
    label(isClipped ? "tokens (the last bar has all larger ones)" : "tokens", PLOT.right, PLOT.bottom + 32, "end"),
  );
}

function levelCard(shown, at) {
  const sorted = [...shown].sort((a, b) => a.tokens[at] - b.tokens[at]);
  const [counts, largest] = [sorted.map((atom) => atom.tokens[at]), sorted.at(-1)];
  const facts = {
    Total: number(counts.reduce((sum, count) => sum + count)),
    Median: number(Math.floor((counts[(counts.length - 1) >> 1] + counts[counts.length >> 1]) / 2)),
    "Over the aim": number(shown.filter((atom) => isOverAim(atom, at)).length),
    Largest: linkTo(largest, `${number(counts.at(-1))}, ${largest.name}`),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  const title = html("h3", {}, levels[at].name);
  return html("section", { class: "card" }, title, histogram(levels[at], counts), html("dl", {}, rows));
}

function overviewPage(shown) {
  const which = shown.length === atoms.length ? "" : " that the search finds";
  const counter = tokenizer && `, counted with ${tokenizer}`;
  return [
    html("h2", {}, "Tokens per level"),
    html("p", { class: "note" }, `Of the ${counted(shown.length, "atom")}${which}${counter}.`),
    html("div", { class: "levels" }, shown.length && levels.map((_, at) => levelCard(shown, at))),
  ];
}

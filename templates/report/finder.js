// The search box, the filters, and the list of what they find.

const FILTERS = {
  kind: (atom) => [atom.kind],
  domain: (atom) => atom.domains,
  tag: (atom) => atom.tags,
  size: (atom) => levels.filter((_, at) => isOverAim(atom, at)).map((level) => `${level.name} over its aim`),
};
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };

const folded = (text) => text.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
const plain = (page) => page.replace(/<[^>]*>/g, "").replace(/&\w+;/g, (entity) => ENTITIES[entity]);

// The texts to search, from the most telling to the least.
function textsOf(atom) {
  atom.texts ??= [`${atom.name} ${atom.id}`, `${atom.claim} ${atom.tags.join(" ")}`, plain(atom.pages[2])].map(folded);
  return atom.texts;
}

// The atoms that pass the filters and have every word of the query, best first.
function found() {
  const chosen = [...$("#filters").children].filter((select) => select.value);
  const passed = atoms.filter((atom) => chosen.every((select) => FILTERS[select.name](atom).includes(select.value)));
  const words = [...new Set(folded($("#query").value).split(/\s+/))].filter(Boolean);
  const ranked = [];
  for (const atom of passed) {
    let rank = 0;
    const has = (word) => {
      const at = textsOf(atom).findIndex((text) => text.includes(word));
      rank += at;
      return at >= 0;
    };
    if (words.every(has)) ranked.push({ atom, rank });
  }
  return ranked.sort((a, b) => a.rank - b.rank).map(({ atom }) => atom);
}

function entry(atom) {
  return linkTo(atom, html("b", {}, atom.name), " ", kindOf(atom), claimOf(atom));
}

function showFound(shown) {
  const total = counted(atoms.length, "atom");
  $("#count").textContent = shown.length === atoms.length ? total : `${number(shown.length)} of ${total}`;
  $("#found").replaceChildren(growingList(shown, 50, entry));
  $("#found").scrollTop = 0;
}

function addFilters() {
  for (const [name, valuesOf] of Object.entries(FILTERS)) {
    const counts = new Map();
    for (const value of atoms.flatMap(valuesOf)) counts.set(value, (counts.get(value) ?? 0) + 1);
    const options = [...counts.keys()].sort().map((value) => new Option(`${value} (${counts.get(value)})`, value));
    const select = html("select", { name, "aria-label": `Filter by ${name}` }, new Option(`Any ${name}`, ""), options);
    if (options.length) $("#filters").append(select);
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const stops = [$("#query"), ...$("#found").querySelectorAll("a, button")];
  const at = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && at !== 0) stops[0].select();
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (step && at >= 0) stops[at + step]?.focus();
  else return;
  event.preventDefault();
}

// Ingested documents, as the tree of their sections and passages.

const included = (links) => links.flatMap(([verb, id]) => (verb === "includes" && byId.get(id)) || []);
const childrenOf = (atom) => (atom.kind === "section" ? included(atom.outgoing) : []);
const parentOf = (atom) => included(atom.incoming).find((it) => it.kind === "section");
const roots = atoms.filter((atom) => ["section", "passage"].includes(atom.kind) && !parentOf(atom));

// A section's children are made when it is first opened.
function branch(atom, isOpen) {
  const children = childrenOf(atom);
  const line = [linkTo(atom, atom.name), " ", claimOf(atom)];
  if (!children.length) return html("div", { class: "leaf" }, line);
  const details = html("details", {}, html("summary", {}, line));
  const fill = () => details.append(growingList(children, 100, (child) => branch(child, false)));
  if (isOpen) fill();
  else details.addEventListener("toggle", fill, { once: true });
  details.open = isOpen;
  return details;
}

function tree(tops, isOpen) {
  return html("div", { class: "tree" }, growingList(tops, 100, (atom) => branch(atom, isOpen)));
}

const documentsPage = () => [html("h2", {}, "Documents"), tree(roots, roots.length <= 5)];

// The sections above an atom, from the top.
function trail(atom) {
  const above = new Set();
  for (let it = parentOf(atom); it && !above.has(it); it = parentOf(it)) above.add(it);
  const links = [...above].reverse().flatMap((it) => [linkTo(it, it.name), " › "]);
  return above.size && html("nav", { class: "note", "aria-label": "The sections above" }, links);
}

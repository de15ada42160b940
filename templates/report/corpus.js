// The atoms, with their edges both ways.

const { tokenizer, levels, atoms } = JSON.parse($("#corpus").textContent);
const byId = new Map(atoms.map((atom) => [atom.id, Object.assign(atom, { incoming: [] })]));
for (const atom of atoms) {
  for (const [verb, target] of atom.outgoing) byId.get(target)?.incoming.push([verb, atom.id]);
}

const linkTo = (atom, ...children) => html("a", { href: `#${atom.id}` }, ...children);
const kindOf = (atom) => html("span", { class: "kind" }, atom.deprecated ? `deprecated ${atom.kind}` : atom.kind);
const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html("code", {}, part) : part));
const claimOf = (atom) => html("span", { class: "claim" }, withCode(atom.claim));
const isOverAim = (atom, at) => levels[at].aim !== null && atom.tokens[at] > levels[at].aim;

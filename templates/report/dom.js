// Making elements. A string child is always text, never markup.

const $ = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A list that shows `step` items at first, and more on request, so that no page has thousands of elements.
function growingList(items, step, show) {
  const list = html("ul", {});
  const button = html("button", { type: "button" });
  const last = html("li", { class: "more" }, button);
  let shown = 0;
  function grow() {
    const added = items.slice(shown, shown + Math.max(step, shown)).map((item) => html("li", {}, show(item)));
    shown += added.length;
    list.append(...added, last);
    button.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown === items.length) last.remove();
    return added[0];
  }
  button.onclick = () => grow().querySelector("a, summary")?.focus();
  grow();
  return list;
}

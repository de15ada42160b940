// Which page the address asks for, and the start.

const corpusTitle = document.title;
let shown = atoms;

function placeOf(hash) {
  try {
    return decodeURIComponent(hash.slice(1)) || "overview";
  } catch {
    return hash.slice(1);
  }
}

function pageAt(place) {
  if (byId.has(place)) return atomPage(byId.get(place));
  if (place === "overview") return overviewPage(shown);
  if (place === "documents") return documentsPage();
  return [html("h2", {}, "No such atom"), html("p", {}, `No atom here has the id ${place}.`)];
}

function markCurrent() {
  for (const link of document.querySelectorAll("header a, aside a")) {
    link.ariaCurrent = placeOf(link.hash) === placeOf(location.hash) ? "page" : null;
  }
}

function showPage() {
  const place = placeOf(location.hash);
  $("main").replaceChildren(filled(new DocumentFragment(), {}, pageAt(place)));
  document.title = byId.has(place) ? `${byId.get(place).name} · ${corpusTitle}` : corpusTitle;
  markCurrent();
}

// On a phone the page is below the list.
function revealPage() {
  $("main").scrollTop = 0;
  $("main").scrollIntoView();
}

function setDark(isDark) {
  document.documentElement.className = isDark ? "dark" : "light";
  $("#theme").ariaPressed = isDark;
}

function start() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => setDark(dark.matches);
  setDark(dark.matches);
  $("#theme").onclick = () => setDark($("#theme").ariaPressed !== "true");
  $("#skip").onclick = () => $("main").focus();
  $("a[href='#documents']").hidden = !roots.length;
  $("[role=search]").oninput = () => {
    showFound((shown = found()));
    if (placeOf(location.hash) === "overview") showPage();
    else markCurrent();
  };
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => {
    showPage();
    revealPage();
    // The list keeps the focus, so that the arrow keys go on through it.
    if (!document.activeElement.closest("#found")) $("main").focus({ preventScroll: true });
  });
  addFilters();
  showFound(shown);
  showPage();
  if (location.hash) revealPage();
}

start();

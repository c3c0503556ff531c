"use strict";
// The address holds all state: the controls write to it, and `show` reads it.
const byId = (id) => document.getElementById(id);
const table = byId("sites");
const sites = [...table.tBodies];
const headings = [...table.tHead.rows[0].cells];
const controls = ["search", "project", "status", "rule"].map(byId);
const state = () => new URLSearchParams(location.hash.slice(1));

function searchedText(site) {
  const shown = [...site.querySelectorAll(".place, pre")].map((part) => part.textContent);
  return [...shown, site.dataset.function, site.dataset.rule].join("\n");
}
const texts = new Map(sites.map((site) => [site, searchedText(site)]));

// A match must start a word, or a part of one: "size" is in byteSize, but "git" is not in digit.
function hasWord(text, word) {
  const pattern = new RegExp(`(?=${word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "gi");
  const isInside = (at) => /^(\p{L}\p{Ll}|\p{Lu}{2}(?!\p{Ll}))/u.test(text.slice(at - 1, at + 2));
  return [...text.matchAll(pattern)].some(({ index }) => index === 0 || !isInside(index));
}

function matches(site) {
  const [search, project, status, rule] = controls.map((control) => control.value);
  return (
    ["", site.dataset.project].includes(project) &&
    ["", site.dataset.rule].includes(rule) &&
    (status ? ["any", site.dataset.status].includes(status) : "finding" in site.dataset) &&
    search.split(/\s+/).every((word) => !word || hasWord(texts.get(site), word))
  );
}

// `order` is a heading's name, after a minus for descending.
function sorted(order) {
  const direction = order.startsWith("-") ? -1 : 1;
  const heading = headings.find((it) => it.textContent === order.replace(/^-/, ""));
  for (const other of headings) other.ariaSort = null;
  if (!heading) return sites;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const key = (site) => {
    const cell = site.rows[0].cells[heading.cellIndex];
    return cell.dataset.order ?? cell.textContent;
  };
  const { compare } = new Intl.Collator("en", { numeric: true });
  // Empty cells stay last either way.
  return sites.toSorted((a, b) => !key(a) - !key(b) || direction * compare(key(a), key(b)));
}

function setOpen(site, isOpen) {
  site.rows[1].hidden = !isOpen;
  site.querySelector(".place").ariaExpanded = isOpen;
}

function show() {
  const wanted = state();
  for (const control of controls) {
    const value = wanted.get(control.id) ?? "";
    if (control.value !== value) control.value = value;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  const linked = sites.find((site) => site.dataset.at === wanted.get("at"));
  for (const site of sites) {
    site.hidden = site !== linked && !matches(site);
    site.classList.toggle("linked", site === linked);
  }
  // Moving a row would swallow a click on it, and leaving the search box calls this.
  const rows = sorted(wanted.get("sort") ?? "");
  if (rows.some((site, index) => site !== table.tBodies[index])) table.append(...rows);
  byId("shown").value = `${sites.filter((site) => !site.hidden).length} shown`;
  if (linked) setOpen(linked, true);
  return linked;
}

function set(key, value) {
  const next = state();
  if ((next.get(key) ?? "") === value) return;
  // One search is one step back, however many keys it took.
  const method = key === "search" && next.has(key) && value ? "replaceState" : "pushState";
  next.delete("at");
  if (value) next.set(key, value);
  else next.delete(key);
  history[method](null, "", `#${next}`);
  show();
}

function follow() {
  (show() ?? (location.hash ? byId("list") : null))?.scrollIntoView();
}

async function copy(button, text) {
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser refused";
  }
  setTimeout(() => (button.textContent = label), 2000);
}

function patchOf(site) {
  const bytes = atob(site.querySelector(".patch").href.split(",")[1]);
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}

for (const control of controls) control.oninput = control.onchange = () => set(control.id, control.value);
controls[0].form.onsubmit = (event) => event.preventDefault();
for (const heading of headings) {
  const name = heading.textContent;
  heading.onclick = () => set("sort", state().get("sort") === name ? `-${name}` : name);
}
for (const site of sites) {
  site.rows[0].onclick = () => setOpen(site, site.rows[1].hidden);
  site.rows[1].onclick = ({ target }) => {
    if (target.matches(".copy-link")) copy(target, site.querySelector(".link").href);
    if (target.matches(".copy-patch")) copy(target, patchOf(site));
  };
}
addEventListener("hashchange", follow);
addEventListener("pageshow", show);
follow();

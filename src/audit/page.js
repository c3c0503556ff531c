"use strict";
const table = document.getElementById("sites");
const sites = [...table.tBodies];
const [search, project, state, rule, shown] = ["search", "project", "status", "rule", "shown"].map(
  (id) => document.getElementById(id),
);
const texts = new Map(sites.map((site) => [site, site.textContent.toLowerCase()]));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const site of sites) {
    const matches =
      words.every((word) => texts.get(site).includes(word)) &&
      ["", ...JSON.parse(site.dataset.projects)].includes(project.value) &&
      ["", ...JSON.parse(site.dataset.statuses)].includes(state.value) &&
      ["", site.dataset.rule].includes(rule.value);
    site.hidden = !matches;
  }
  shown.value = `${sites.filter((site) => !site.hidden).length} of ${sites.length}`;
}

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const key = (site) => {
    const cell = site.rows[0].cells[heading.cellIndex];
    return cell.dataset.order ?? cell.textContent;
  };
  const { compare } = new Intl.Collator("en", { numeric: true });
  // Empty cells stay last either way.
  sites.sort((a, b) => !key(a) - !key(b) || direction * compare(key(a), key(b)));
  table.append(...sites);
}

function toggle(site) {
  const evidence = site.rows[1];
  evidence.hidden = !evidence.hidden;
  site.querySelector(".place").ariaExpanded = !evidence.hidden;
}

for (const control of [search, project, state, rule]) {
  control.addEventListener("input", filter);
  control.addEventListener("change", filter);
}
for (const heading of table.tHead.rows[0].cells) heading.onclick = () => sortBy(heading);
for (const site of sites) site.rows[0].onclick = () => toggle(site);
filter();

const table = document.getElementById("everyone");
const search = document.getElementById("search");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const lists = [...document.querySelectorAll("details")];
const collator = new Intl.Collator(undefined, { numeric: true });

// Text without its case, its accents and its apostrophes of any kind.
const STROKED = { "\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00df": "ss" };
const plain = (text) => text.normalize("NFD").toLowerCase()
  .replace(/[\p{M}'`\u00b4\u2018\u2019\u02bb\u02bc]/gu, "")
  .replace(/./gu, (letter) => STROKED[letter] ?? letter);
const textOf = (row) => [row.dataset.logins, ...[...row.cells].map((cell) => cell.textContent)].join(" ");
const texts = new Map(rows.map((row) => [row, plain(textOf(row))]));

function compare(a, b) {
  const numbers = [a, b].every((text) => text !== "" && !isNaN(text));
  return numbers ? a - b : collator.compare(a, b);
}

// The view lives in the browser's history, so that Back restores it, even from a file.
// `sorts` is each column that was clicked, the latest first: an earlier one breaks its ties.
let view = history.state ?? { query: "", sorts: [], open: [] };

function remember(changes) {
  view = { ...view, ...changes };
  history.replaceState(view, "");
}

function filter() {
  if (search.value !== view.query) search.value = view.query;
  const words = plain(view.query).split(/[\s,]+/);
  for (const row of rows) row.hidden = !words.every((word) => texts.get(row).includes(word));
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("nobody").hidden = shown > 0;
  document.getElementById("students").textContent = view.query.trim()
    ? `${shown} of ${rows.length}, matching \u201c${view.query.trim()}\u201d`
    : "Everyone";
}

function order(one, two) {
  for (const { column, sign } of view.sorts) {
    const found = compare(one.cells[column].textContent, two.cells[column].textContent);
    if (found) return sign * found;
  }
  return 0;
}

function sort() {
  const [latest] = view.sorts;
  if (!latest) return;
  headings.forEach((heading, n) => {
    heading.ariaSort = n !== latest.column ? null : latest.sign > 0 ? "ascending" : "descending";
  });
  table.tBodies[0].append(...[...rows].sort(order));
}

search.addEventListener("input", () => {
  remember({ query: search.value });
  filter();
});
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const [latest] = view.sorts;
  const sign = latest?.column === column ? -latest.sign : 1;
  remember({ sorts: [{ column, sign }, ...view.sorts.filter((each) => each.column !== column)] });
  sort();
}));
for (const list of lists) {
  list.addEventListener("toggle", () => remember({ open: lists.map((each) => each.open) }));
}
addEventListener("hashchange", () => remember({}));
addEventListener("pageshow", filter);  // the browser may have put its own text in the box
lists.forEach((list, n) => { list.open = Boolean(view.open[n]); });
filter();
sort();

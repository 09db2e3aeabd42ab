const table = document.getElementById("everyone");
const search = document.getElementById("search");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

// Text without its case, its accents and its apostrophes of any kind.
const STROKED = { "\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00df": "ss" };
const plain = (text) => text.normalize("NFD").toLowerCase()
  .replace(/[\p{M}'`\u00b4\u2018\u2019\u02bb\u02bc]/gu, "")
  .replace(/./gu, (letter) => STROKED[letter] ?? letter);
const texts = new Map(rows.map((row) => [row, plain([...row.cells].map((c) => c.textContent).join(" "))]));

function compare(a, b) {
  const numbers = [a, b].every((text) => text !== "" && !isNaN(text));
  return numbers ? a - b : collator.compare(a, b);
}

// The view lives in the browser's history, so that Back restores it, even from a file.
let view = history.state ?? { query: "", column: -1, sign: 1 };

function show(changes) {
  view = { ...view, ...changes };
  history.replaceState(view, "");
  const { query, column, sign } = view;
  if (search.value !== query) search.value = query;
  const words = plain(query).split(/[\s,]+/);
  for (const row of rows) row.hidden = !words.every((word) => texts.get(row).includes(word));
  document.getElementById("nobody").hidden = rows.some((row) => !row.hidden);
  headings.forEach((heading, n) => {
    heading.ariaSort = n !== column ? null : sign > 0 ? "ascending" : "descending";
  });
  if (column >= 0 && !("query" in changes)) {
    rows.sort((one, two) => sign * compare(one.cells[column].textContent, two.cells[column].textContent));
    table.tBodies[0].append(...rows);
  }
}

search.addEventListener("input", () => show({ query: search.value }));
headings.forEach((heading, column) => heading.addEventListener("click", () => {
  show({ column, sign: column === view.column ? -view.sign : 1 });
}));
addEventListener("pageshow", () => show({}));
addEventListener("hashchange", () => show({}));

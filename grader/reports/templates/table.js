const table = document.getElementById("everyone");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const words = new Intl.Collator(undefined, { numeric: true });
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

document.getElementById("search").addEventListener("input", ({ target }) => {
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ");
    row.hidden = !plain(text).includes(plain(target.value.trim()));
  }
});

headings.forEach((heading, column) => heading.addEventListener("click", () => {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((one, two) => {
    const [a, b] = [one, two].map((row) => row.cells[column].textContent);
    return sign * (parseFloat(a) - parseFloat(b) || words.compare(a, b));
  });
  table.tBodies[0].append(...rows);
}));

// Draws a tour, for player.js.
const [trail, knight, where] = ["trail", "knight", "where"].map((id) => document.getElementById(id));
const squares = where.dataset.dim ** 2;
const CELL = 40;

function draw(made, last) {
  const { x, y } = trail.points[made];
  trail.style.strokeDasharray = `${made} ${last + 1}`;  // every jump is as long as any other
  knight.setAttribute("transform", `translate(${x} ${y})`);
  const square = `(${Math.floor(x / CELL)}, ${where.dataset.dim - 1 - Math.floor(y / CELL)})`;
  where.textContent = made < squares
    ? `The knight is on square ${made + 1} of ${squares}, at ${square}.`
    : `The knight is back on square 1, at ${square}.`;
}


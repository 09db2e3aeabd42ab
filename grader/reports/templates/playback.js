// Draws one moment of a student's call, for player.js.
const [trail, knight, where, variables, wrong] =
  ["trail", "knight", "where", "variables", "wrong"].map((id) => document.getElementById(id));
const call = JSON.parse(document.getElementById("call").textContent);
const CELL = 40;
const centre = ([x, y]) => [x * CELL + CELL / 2, (call.dim - y) * CELL - CELL / 2];

function newSquares(path) {
  const squares = [];
  for (let n = path; n > 0; n = call.paths[n - 1][0]) squares.unshift(call.paths[n - 1][1]);
  return squares;
}

function draw(moment, last) {
  const [file, line, path, values] = call.moments[moment];
  const route = [...call.given.slice(-1), ...newSquares(path)];
  const square = call.square ?? route.at(-1);
  trail.setAttribute("points", route.map(centre).join(" "));
  knight.setAttribute("visibility", square ? "visible" : "hidden");
  if (square) knight.setAttribute("transform", `translate(${centre(square)})`);
  where.textContent = `Step ${moment + 1} of ${last + 1}: ${file}, line ${line}.`;
  variables.textContent = values.join("\n");
  document.body.classList.toggle("is-wrong", moment === call.wrong_at);
  document.querySelector(".running")?.classList.remove("running");
  const row = document.getElementById(`${file}-${line}`);
  if (!row) return;
  row.classList.add("running");
  const pane = row.closest("#code");
  pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
}

wrong?.addEventListener("click", () => { pause(); show(call.wrong_at); });


// Draws one moment of a student's call, for player.js.
const [trail, knight, where, variables, wrong] =
  ["trail", "knight", "where", "variables", "wrong"].map((id) => document.getElementById(id));
const call = JSON.parse(document.getElementById("call").textContent);
const calls = call.calls.map(([, , , verdict, began, ended]) => ({ verdict, began, ended }));
const buttons = [...document.querySelectorAll("#calls button")];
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
  pointTo(document.getElementById(`${file}-${line}`), "running");
  pointTo(buttons[calls.findLastIndex(({ began, ended }) => began <= moment && moment <= ended)], "current");
}

// Gives a class to one row alone, and brings that to the middle of its pane.
function pointTo(row, name) {
  document.querySelector(`.${name}`)?.classList.remove(name);
  if (!row) return;
  row.classList.add(name);
  const pane = row.closest("#code, #calls");
  pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
}

function goTo(number) {
  pause();
  show(calls[number].began);
  pointTo(buttons[number], "current");
  document.getElementById("stage").scrollIntoView({ block: "nearest" });
}

buttons.forEach((button, number) => button.addEventListener("click", () => goTo(number)));
wrong?.addEventListener("click", () => goTo(calls.findIndex(({ verdict }) => verdict === "at_fault")));

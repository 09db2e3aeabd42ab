const [slider, trail, knight, where, play] =
  ["step", "trail", "knight", "where", "play"].map((id) => document.getElementById(id));
const last = Number(slider.max);
const CELL = 40;
let timer = null;

function show(moves) {
  slider.value = moves;
  const made = Number(slider.value);
  const { x, y } = trail.points[made];
  trail.style.strokeDasharray = `${made} ${last + 1}`;  // every jump is as long as any other
  knight.setAttribute("transform", `translate(${x} ${y})`);
  const square = `(${Math.floor(x / CELL)}, ${where.dataset.dim - 1 - Math.floor(y / CELL)})`;
  where.textContent = `After ${made} of ${last} moves, the knight is on ${square}.`;
  if (made === last) pause();
}

function pause() {
  clearInterval(timer);
  timer = null;
  play.textContent = "Play";
}

function toggle() {
  if (timer) return pause();
  if (Number(slider.value) === last) show(0);
  play.textContent = "Pause";
  timer = setInterval(() => show(Number(slider.value) + 1), Math.min(400, 40000 / last));
}

function step(moves) {
  pause();
  show(Number(slider.value) + moves);
}

play.addEventListener("click", toggle);
slider.addEventListener("input", () => step(0));
document.getElementById("back").addEventListener("click", () => step(-1));
document.getElementById("next").addEventListener("click", () => step(1));
addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: -1, ArrowRight: 1, Home: -last, End: last }[event.key];
  const plays = event.key === " " && event.target.tagName !== "BUTTON";
  if (event.altKey || event.ctrlKey || event.metaKey || (moves === undefined && !plays)) return;
  event.preventDefault();
  if (plays) toggle(); else step(moves);
});
show(0);

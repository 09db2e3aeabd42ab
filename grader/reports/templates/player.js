// The controls of a player. The script before this one has `draw(step, last)`.
const [slider, play, speed] = ["step", "play", "speed"].map((id) => document.getElementById(id));
const last = Number(slider.max);
let timer = null;

function show(moves) {
  slider.value = moves;
  const made = Number(slider.value);
  draw(made, last);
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
  run();
}

function run() {
  clearInterval(timer);
  const movesPerTick = Math.ceil(speed.value / 50);  // a screen cannot show more ticks than that
  timer = setInterval(() => show(Number(slider.value) + movesPerTick), 1000 * movesPerTick / speed.value);
}

function step(moves) {
  pause();
  show(Number(slider.value) + moves);
}

play.addEventListener("click", toggle);
speed.addEventListener("change", () => { if (timer) run(); });
slider.addEventListener("input", () => step(0));
document.getElementById("back").addEventListener("click", () => step(-1));
document.getElementById("next").addEventListener("click", () => step(1));
addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: -1, ArrowRight: 1, Home: -last, End: last }[event.key];
  const plays = event.key === " ";  // even on a button, which Enter presses
  if (event.target === speed) return;
  if (event.altKey || event.ctrlKey || event.metaKey || (moves === undefined && !plays)) return;
  event.preventDefault();
  if (plays) toggle(); else step(moves);
});
addEventListener("keyup", (event) => { if (event.key === " " && event.target !== speed) event.preventDefault(); });
addEventListener("pageshow", () => step(0));  // also after the browser's Back
show(0);

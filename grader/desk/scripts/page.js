// Small things that every other script needs.

export const page = () => document.getElementById("page");
export const formId = (form) => form.getAttribute("id");  // a field called `id` hides the property

export function say(text, isTrouble = false) {
  const status = document.getElementById("status");
  status.textContent = text;
  status.classList.toggle("bad", isTrouble);
}

// Shows a message above the page, perhaps with a button. With no message, takes it away.
export function notify(message = "", onDiscard = null) {
  const notice = document.getElementById("notice");
  const button = notice.querySelector("button");
  notice.hidden = !message;
  notice.querySelector("span").textContent = message;
  button.hidden = !onDiscard;
  button.onclick = onDiscard;
}

// The page is never drawn again under someone's hands: in the middle of a click, of composing a
// letter, or of some keys whose meaning is not yet known.
const underWay = new Set();
const waiting = [];

export const begin = (what) => underWay.add(what);
export const isUnderWay = (what) => underWay.has(what);

export function end(what) {
  underWay.delete(what);
  waiting.splice(0).forEach((resume) => resume());
}

export async function handsOff() {
  while (underWay.size) await new Promise((resume) => { waiting.push(resume); });
}

addEventListener("pointerdown", ({ button, target }) => {
  if (button === 0 && !target.closest("select")) begin("click");
});
for (const name of ["pointerup", "pointercancel", "blur"]) {
  addEventListener(name, () => setTimeout(end, 0, "click"));
}
addEventListener("compositionstart", () => begin("letter"));
addEventListener("compositionend", () => setTimeout(end, 0, "letter"));

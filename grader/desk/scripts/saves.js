// Sends forms one at a time, in the order that they were made, and moves on only after them.
// A form is copied when it is made, with the id of the student who was then on screen.

import { showAddress, shownAddress } from "./address.js";
import { draw, unsavedThings, valuesIn } from "./drafts.js";
import { formId, handsOff, isUnderWay, notify, page, say } from "./page.js";

const tab = crypto.randomUUID();
const otherTabs = new BroadcastChannel("saved");
const saves = [];
// Each has the `key` of a link on the page, or a `url`. With `stays`, that is more of this page.
let moves = [];
let turns = 0;
let isWorking = false;
let isLeaving = false;

export const isBusy = () => isWorking || isUnderWay("keys");

export function save(form, button = null) {
  const body = new FormData(form, button);
  body.set("tab", tab);
  body.set("turn", ++turns);
  const file = form.querySelector("input[type=file]")?.files[0];
  if (file) body.set("saved", file.lastModified);
  const done = form.dataset.done ?? "Saved";
  saves.push({ id: formId(form), action: form.getAttribute("action"), body, values: valuesIn(form), done });
  form.classList.add("sending");
  notify();
  work();
}

// A second press while the page is loading means the same place, so it replaces the first.
export function moveOn(places) {
  moves = places;
  work();
}

async function work() {
  if (isWorking) return;
  [isWorking, isLeaving] = [true, false];
  say("Working\u2026");
  let [outcome, hasFailed] = ["", false];
  try {
    while (saves.length || moves.length) {
      const next = saves.shift();
      if (!next) {
        await move();
      } else if (await send(next)) {
        outcome = next.done;
      } else {
        [moves, hasFailed] = [[], true];  // whoever it was for stays on screen
      }
    }
  } finally {
    isWorking = false;
    if (!isLeaving) showAddress();
    say(hasFailed ? "Not saved" : outcome, hasFailed);
  }
}

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// Gives whether it was saved.
async function send(sent) {
  let failure;
  try {
    const response = await fetch(sent.action, { method: "POST", body: sent.body });
    if (response.redirected) {
      const next = await parsed(response);
      await handsOff();
      if (next.getElementById("page")) draw(response.url, next, sent);
      else notify(`That is saved, but its page cannot be shown. ${next.body.textContent}`);
      finish(sent);
      otherTabs.postMessage(null);
      return true;
    }
    failure = await response.json().catch(() => ({ message: response.statusText }));
    if (failure.preview) return showPreview(finish(sent), failure.preview);
    if (!failure.field) failure.message = `Not done. ${failure.message}`;
    if (failure.is_stale) {
      const next = await parsed(await fetch(shownAddress()));
      await handsOff();
      if (next.getElementById("page")) draw(shownAddress(), next);
    }
  } catch {
    failure ??= { message: "This may not be saved: the desk did not answer. Is it still running?" };
  }
  complain(finish(sent), failure);
  return false;
}

// The desk wants this agreed to first. What was typed stays in its boxes, and is still not saved.
function showPreview(form, html) {
  const place = form?.querySelector(".preview");
  if (place) place.innerHTML = html;
  place?.scrollIntoView({ block: "nearest" });
  return false;
}

// Gives the form that was sent, if the page still has it.
function finish({ id }) {
  const form = document.getElementById(id);
  const isSentAgain = saves.some((each) => each.id === id);
  form?.classList.toggle("sending", isSentAgain);
  if (!isSentAgain && form?.querySelector("[type=checkbox][data-saves]")) form.reset();  // a tick shows what is saved
  form?.querySelectorAll("[type=file]").forEach((box) => { box.value = ""; });  // so that it can be chosen again
  form?.querySelectorAll(".problem.of-a-save").forEach((each) => each.remove());
  form?.querySelectorAll("[aria-invalid]").forEach((each) => { each.ariaInvalid = null; });
  return form;
}

function complain(form, { field, message }) {
  if (!form) return notify(message);
  const problem = Object.assign(document.createElement("p"), { className: "problem of-a-save", role: "alert" });
  const box = field && form.querySelector(`[name="${CSS.escape(field)}"]:not([type=hidden])`);
  problem.textContent = message;
  form.append(problem);
  form.closest("details")?.setAttribute("open", "");
  if (box) box.ariaInvalid = "true";
  if (document.activeElement.matches("input, textarea")) return null;  // they are typing elsewhere
  if (box && !form.matches(".hand") && !isUnderWay("keys")) box.focus();
  return problem.scrollIntoView({ block: "nearest" });
}

async function move() {
  const places = moves;
  const [{ key, url, stays, discards }] = places;
  const toDraw = key ? page().querySelector(`a[data-key="${key}"]`)?.href : stays && url;
  let next, response;
  try {
    response = toDraw && await fetch(toDraw);
    next = response && await parsed(response);
  } catch {
    notify("The desk did not answer. Is it still running?");
  }
  await handsOff();
  if (saves.length || moves !== places) return;  // these came first, so ask again after them
  if (stays) {
    moves = [];
    if (next?.getElementById("page")) draw(response.url, next);
    return;
  }
  const [unsaved] = discards ? [] : unsavedThings();
  const isAboutToType = key && !discards && document.activeElement.matches("#page :is(textarea, input:not([type]))");
  moves = unsaved || isAboutToType || !next ? [] : places.slice(1);
  if (unsaved) {
    unsaved.closest("details")?.setAttribute("open", "");
    unsaved.scrollIntoView({ block: "nearest" });
    notify("Something on this page is not saved.", () => moveOn([{ key, url, discards: true }]));
  } else if (!isAboutToType && (url || next)) {
    page().querySelectorAll("form").forEach((form) => form.reset());
    page().querySelectorAll(".problem.of-a-save").forEach((each) => each.remove());
    notify();
    if (next?.getElementById("page")) draw(response.url, next);
    else leaveFor(url ?? response.url);
  }
}

// After Back or Forward, the browser has that address already.
function leaveFor(url) {
  isLeaving = true;
  setTimeout(() => (url === location.href ? location.reload() : location.assign(url)));
}

addEventListener("beforeunload", (event) => {
  if (isBusy() || unsavedThings().length || document.querySelector(".kept")) event.preventDefault();
});

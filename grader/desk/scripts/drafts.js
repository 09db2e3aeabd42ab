// Draws a page that the server has sent. Whatever was typed or chosen, and not saved, is kept.

import { keepAddress, showAddress } from "./address.js";
import { addBoxesOf, commentBoxes, filterEarlierComments } from "./comments.js";
import { formId, page } from "./page.js";

const BOXES = "input:not([type=hidden], [type=file], [type=search], [type=password]), textarea, select";
const boxesIn = (root) => [...root.querySelectorAll(BOXES)].filter((box) => box.form?.method === "post");
const isTick = (box) => box.type === "checkbox";
const valueOf = (box) => (isTick(box) ? box.checked : box.value);

// What a box is known by, from one drawing of a page to the next.
const nameOf = (box) => [formId(box.form), box.name, isTick(box) && box.value, box.dataset.about].join("\n");

function isChanged(box) {
  if (isTick(box)) return box.checked !== box.defaultChecked;
  if (!box.options) return box.value !== box.defaultValue;
  return box.selectedIndex !== Math.max([...box.options].findIndex((each) => each.defaultSelected), 0);
}

const holdsWords = (box) => !isTick(box) && !box.options && isChanged(box) && box.value.trim() !== "";

// What would be lost by leaving: words, ticks, and any decision that failed to be saved.
export function unsavedThings() {
  const boxes = boxesIn(page()).filter((box) => holdsWords(box) || (isTick(box) && isChanged(box)));
  return [...boxes, ...page().querySelectorAll("form:not([data-done='']) .problem.of-a-save")];
}

export function valuesIn(form) {
  const boxes = boxesIn(page()).filter((box) => box.form === form);
  return new Map(boxes.map((box) => [nameOf(box), valueOf(box)]));
}

// `save` is the one that this page is the answer to, if any.
export function draw(url, next, save = null) {
  const old = page();
  const isSamePage = next.getElementById("page").dataset.about === old.dataset.about;
  const names = new Map(boxesIn(old).map((box) => [box, nameOf(box)]));
  const isSaved = (box) => save?.values.get(names.get(box)) === valueOf(box);
  const isStillWanted = (box) => (save?.values.has(names.get(box)) ? !isSaved(box) : isChanged(box));
  const unsaved = [...names.keys()].filter(isStillWanted);
  const cursor = document.activeElement;
  const scrolled = { page: scrollY, panel: document.getElementById("panel")?.scrollTop };
  old.replaceWith(next.getElementById("page"));
  document.getElementById("tabs").replaceWith(next.getElementById("tabs"));
  document.title = next.title;

  if (isSamePage && document.querySelector(".bench")) addBoxesOf(old, save?.id);
  const twins = new Map(isSamePage ? boxesIn(page()).map((box) => [nameOf(box), box]) : []);
  for (const box of unsaved) {
    const twin = twins.get(names.get(box));
    if (twin) twin[isTick(box) ? "checked" : "value"] = valueOf(box);
    else if (holdsWords(box)) keepAbove(box.value, old);
  }
  if (!isSamePage) {
    showAddress(url);
    scrollTo(0, 0);
  } else {
    keepAddress(url);
    keepTheRest(old, save?.id, [...unsaved, cursor]);
    keepCursor(cursor, twins.get(names.get(cursor)));
    scrollTo(0, scrolled.page);
    document.getElementById("panel")?.scrollTo(0, scrolled.panel);
  }
  dispatchEvent(new CustomEvent("drawn", { detail: { isSamePage } }));
}

// What is open, what is still being sent, and what has been said of a form that failed.
function keepTheRest(old, savedId, inUse) {
  for (const details of old.querySelectorAll("details[open][id]")) {
    const isDone = [...details.querySelectorAll(":scope > form")].some((form) => formId(form) === savedId);
    if (!isDone || inUse.some((box) => details.contains(box))) {
      document.getElementById(details.id)?.setAttribute("open", "");
    }
  }
  for (const form of old.querySelectorAll("form[id]")) {
    const twin = formId(form) !== savedId && document.getElementById(formId(form));
    if (!twin) continue;
    twin.classList.toggle("sending", form.matches(".sending"));
    twin.append(...form.querySelectorAll(".problem.of-a-save"));
  }
  commentBoxes().forEach(filterEarlierComments);
}

function keepCursor(box, twin) {
  if (!twin) return;
  twin.focus({ preventScroll: true });
  if (typeof box.selectionStart === "number") twin.setSelectionRange(box.selectionStart, box.selectionEnd);
}

// Words whose form has gone, as when someone else has settled its item.
function keepAbove(words, oldPage) {
  const kept = document.getElementById("kept-template").content.firstElementChild.cloneNode(true);
  kept.querySelector("b").textContent = oldPage.querySelector("h1")?.textContent;
  kept.querySelector("textarea").value = words;
  kept.querySelector("button").onclick = () => kept.remove();
  page().before(kept);
}

// Each comment is written in a box of its own, which stays until it is saved or discarded.

import { formId, page } from "./page.js";

let boxesMade = 0;

export const commentBoxes = (root = page()) => [...root.querySelectorAll("form.comment")];

// Adds an empty box under a line, or else above the code.
export function addBox(file, line, id = `comment-${++boxesMade}`) {
  const form = document.getElementById("comment-template").content.querySelector("form").cloneNode(true);
  const row = file && document.getElementById(`${file}-${line}`);
  form.setAttribute("id", id);
  form.elements.file.value = row ? file : "";
  form.elements.line.value = row ? line : "";
  if (row) {
    const holder = document.createElement("tr");
    holder.insertCell();
    holder.insertCell().append(form);
    row.after(holder);
  } else {
    document.querySelector(".code").prepend(form);
  }
  return form;
}

export function removeBox(form) {
  (form.closest("tr") ?? form).remove();
}

export const isEmpty = (form) => !form.elements.reason.value.trim() && !form.matches(".sending, :has(.problem)");

// Puts the cursor in the draft for this place, after `text`. A comment that was sent is left as it is.
export function openComment(file = "", line = "", text = "") {
  commentBoxes().filter(isEmpty).forEach(removeBox);
  const isHere = ({ elements }) => elements.file.value === file && elements.line.value === line;
  const isDraft = (box) => !box.matches(".sending") && !box.querySelector(".problem");
  const form = commentBoxes().find((box) => isHere(box) && isDraft(box)) ?? addBox(file, line);
  const box = form.elements.reason;
  box.value += box.value && text ? ` ${text}` : text;
  box.focus({ preventScroll: true });
  box.setSelectionRange(box.value.length, box.value.length);
  form.scrollIntoView({ block: "nearest" });
  filterEarlierComments(form);
}

// Gives whether the shared list has a comment with this number. Without a line, it is ticked or unticked.
export function giveSharedComment(number, file = "", line = "") {
  const tick = page().querySelector(`#shared [data-number="${Number(number)}"]`);
  if (tick && file) {
    const form = addBox(file, line);
    form.requestSubmit(form.querySelector(`[data-number="${Number(number)}"]`));
  } else if (tick) {
    tick.click();
    tick.scrollIntoView({ block: "nearest" });
  }
  return Boolean(tick);
}

export function filterEarlierComments(form) {
  const words = form.elements.reason.value.toLowerCase().split(/\s+/);
  for (const button of form.querySelectorAll(".reuse button")) {
    button.hidden = !words.every((word) => button.textContent.toLowerCase().includes(word));
  }
}

// The earlier comment that the arrow keys have picked, which Enter then gives in place of the words.
export const chosenComment = (form) => form.querySelector(".reuse .chosen:not([hidden])");

// Gives whether there was one to move to. Up from the first goes back to the words.
export function chooseComment(form, step) {
  const offered = [...form.querySelectorAll(".reuse button:not([hidden])")];
  const before = offered.indexOf(chosenComment(form));
  const after = Math.min(before + step, offered.length - 1);
  markAsChosen(form, offered[after]);
  return before >= 0 || after >= 0;
}

export function markAsChosen(form, button) {
  for (const each of form.querySelectorAll(".reuse button")) each.classList.toggle("chosen", each === button);
  button?.scrollIntoView({ block: "nearest" });
}

// Gives the page that has just been drawn the boxes that `oldPage` had, but for the one that is saved.
export function addBoxesOf(oldPage, savedId) {
  for (const form of commentBoxes(oldPage).reverse()) {
    if (formId(form) === savedId) continue;
    const twin = addBox(form.elements.file.value, form.elements.line.value, formId(form));
    const chosen = chosenComment(form)?.value;
    markAsChosen(twin, [...twin.querySelectorAll(".reuse button")].find((each) => each.value === chosen));
  }
}

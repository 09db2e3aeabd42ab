// Marks by hand. One of them is highlighted, and a digit goes to that one.

import { formId, page } from "./page.js";
import { save } from "./saves.js";

let chosenId = null;  // of the form that `x` has highlighted
let lastGiven = null;  // the id of the last form that a key or a button filled, and the mark

export const handForms = () => [...page().querySelectorAll("form.hand")];

export function highlighted() {
  const forms = handForms();
  const isBlank = (form) => !form.elements.value.value;
  return forms.find((form) => formId(form) === chosenId) ?? forms.find(isBlank) ?? forms[0];
}

function highlight(form) {
  chosenId = form && formId(form);
  for (const each of handForms()) each.classList.toggle("target", each === highlighted());
}

export function highlightNext() {
  const forms = handForms();
  highlight(forms[(forms.indexOf(highlighted()) + 1) % forms.length]);
}

export function give(form, mark) {
  form.elements.value.value = mark;
  lastGiven = { id: formId(form), mark };
  save(form);
  highlight(null);
}

// `digits` go after the point of the mark that was last given.
export function addFraction(digits) {
  const form = document.getElementById(lastGiven?.id) ?? highlighted();
  const mark = lastGiven?.mark ?? form.elements.value.value;
  give(form, `${parseInt(mark, 10) || 0}.${digits}`);
}

// Enter will save it.
export function beginTyping(text) {
  const box = highlighted().elements.value;
  box.focus();
  if (text) box.value = text;
  else box.select();
}

addEventListener("drawn", ({ detail }) => {
  if (!detail.isSamePage) lastGiven = null;
  highlight(detail.isSamePage ? document.getElementById(chosenId) : null);
});
highlight(null);

// The server renders every page. This file says what each key, click and form does there.

import { filterEarlierComments, isEmpty, openComment, removeBox } from "./comments.js";
import { boxesWithWords } from "./drafts.js";
import { addKey, areKeysWaiting, forgetKeys, rubOutKey, runKeys, takeAsWords } from "./keys.js";
import { give } from "./marks.js";
import { isBusy, moveOn, save } from "./saves.js";

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.contains(document.activeElement)) document.activeElement.blur();  // so that keys work
  if (form.matches(".hand")) give(form, form.elements.value.value);
  else if (!form.matches(".sending")) save(form, event.submitter);
});

function onKeyInABox(event) {
  const { key, target } = event;
  const comment = target.closest("form.comment");
  const savesIt = key === "Enter" && !event.shiftKey && target.matches("textarea.saved-by-enter");
  if (savesIt) event.preventDefault();
  if (comment && isEmpty(comment) && (savesIt || key === "Escape")) removeBox(comment);
  else if (savesIt) target.form.requestSubmit();
  else if (key === "Escape") target.blur();
}

function onKeyElsewhere(event) {
  const { key } = event;
  if ([...key].length === 1) {
    if (key === " " && !areKeysWaiting()) return;  // it scrolls, or presses a button
    event.preventDefault();
    if (!event.repeat) addKey(key);
  } else if (key === "Dead" || key === "Process") {  // an accent, or a letter that is being composed
    takeAsWords();
  } else if (areKeysWaiting() && ["Enter", "Backspace", "Escape"].includes(key)) {
    event.preventDefault();
    if (key === "Enter") runKeys(true);
    if (key === "Backspace") rubOutKey();
    if (key === "Escape") forgetKeys();
  } else if (key === "Tab") {
    runKeys();
  }
}

document.addEventListener("keydown", (event) => {
  const isAltGr = event.getModifierState("AltGraph");
  if (event.isComposing || event.metaKey || ((event.ctrlKey || event.altKey) && !isAltGr)) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) onKeyInABox(event);
  else if (document.querySelector(".bench")) onKeyElsewhere(event);
});

// Keys that are still waiting were pressed before the click.
addEventListener("pointerdown", () => runKeys());
addEventListener("blur", () => runKeys());

function onLink(link, event) {
  const isElsewhere = link.href.split("#")[0] !== location.href.split("#")[0];
  const isPlain = !link.hasAttribute("download") && !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (isPlain && isElsewhere && (link.dataset.key || isBusy() || boxesWithWords().length)) {
    event.preventDefault();
    moveOn([link.dataset.key ? { key: link.dataset.key } : { url: link.href }]);
  }
}

// A form takes the cursor as it opens.
function onSummary(details, event) {
  const box = details.querySelector("form :is(input:not([type]), textarea)");
  if (details.open || !box) return;
  event.preventDefault();
  details.open = true;
  box.focus();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const row = target.closest(".code tr[data-line]");
  if (event.detail > 1 && target.closest("form button, a[data-key]")) {
    event.preventDefault();  // the second click of a double could land on the page that follows
  } else if (target.closest("a[href]")) {
    onLink(target.closest("a"), event);
  } else if (target.closest("summary")) {
    onSummary(target.closest("details"), event);
  } else if (target.closest("[data-mark]")) {
    give(target.closest("form"), target.closest("[data-mark]").dataset.mark);
  } else if (target.closest("#general")) {
    openComment();
  } else if (target.closest(".comment .discard")) {
    removeBox(target.closest("form"));
  } else if (row && getSelection().isCollapsed) {
    openComment(row.closest("table").dataset.file, row.dataset.line);
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("form.comment textarea")) filterEarlierComments(target.form);
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-ticks-all]")) return;
  for (const box of target.closest("fieldset").elements) box.checked = target.checked;
});

let shownAddress = location.pathname + location.search;
addEventListener("drawn", () => { shownAddress = location.pathname + location.search; });
addEventListener("popstate", () => {
  if (shownAddress !== location.pathname + location.search) location.reload();
});


// A page that shows work in progress links to itself, and is drawn again until that link goes.
setInterval(() => {
  if (!isBusy() && document.querySelector('a[data-key="progress"]')) moveOn([{ key: "progress" }]);
}, 1000);

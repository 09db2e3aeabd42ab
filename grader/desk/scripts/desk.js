// The server renders every page. This file says what each key, click and form does there.

import { isShown } from "./address.js";
import { chooseComment, chosenComment, filterEarlierComments, isEmpty, markAsChosen, openComment, removeBox } from "./comments.js";
import { unsavedThings } from "./drafts.js";
import { addKey, areKeysWaiting, forgetKeys, rubOutKey, runKeys, takeAsWords } from "./keys.js";
import { give } from "./marks.js";
import { isBusy, moveOn, save } from "./saves.js";

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "get") return;
  event.preventDefault();
  const hasTheCursor = form.contains(document.activeElement);
  if (form.matches("[data-keeps-cursor]")) form.querySelector("textarea").focus();
  else if (hasTheCursor) document.activeElement.blur();  // so that keys work
  if (form.matches(".hand")) give(form, form.elements.value.value);
  else if (!form.matches(".sending")) save(form, event.submitter);
});

function onKeyInABox(event) {
  const { key, target } = event;
  const comment = target.closest("form.comment");
  const savesIt = key === "Enter" && !event.shiftKey && target.matches("textarea.saved-by-enter");
  const chosen = comment && chosenComment(comment);
  if (savesIt || (key === "Enter" && target.matches("[data-filters]"))) event.preventDefault();
  if (comment && target.matches("textarea") && ["ArrowDown", "ArrowUp"].includes(key)) onArrow(event, comment);
  else if (savesIt && chosen) comment.requestSubmit(chosen);
  else if (comment && isEmpty(comment) && (savesIt || key === "Escape")) removeBox(comment);
  else if (savesIt) target.form.requestSubmit();
  else if (key === "Escape") target.blur();
}

// Down goes on from the last line of the words to the earlier comments.
function onArrow(event, comment) {
  const { value, selectionEnd } = event.target;
  if (value.includes("\n", selectionEnd) && !chosenComment(comment)) return;
  if (chooseComment(comment, event.key === "ArrowDown" ? 1 : -1)) event.preventDefault();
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
  const { key, stays } = link.dataset;
  const opensElsewhere = link.hasAttribute("download") || link.target || event.ctrlKey || event.metaKey || event.shiftKey;
  if (opensElsewhere || (link.hash && isShown(link.href))) return;
  if (key || stays !== undefined || isBusy() || unsavedThings().length) {
    event.preventDefault();
    moveOn([key ? { key } : { url: link.href, stays: stays !== undefined }]);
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

// Whoever is ticked stays in view, so that nobody is included unseen.
function filterTicks(search) {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain(search.value).split(/\s+/);
  for (const label of search.form.querySelectorAll(".ticks label")) {
    label.hidden = !label.control.checked && !words.every((word) => plain(label.textContent).includes(word));
  }
}

const dropPreview = (form) => form?.querySelector(".preview")?.replaceChildren();

document.addEventListener("input", ({ target }) => {
  dropPreview(target.form);
  if (target.matches("[data-filters]")) filterTicks(target);
  if (target.matches("form.comment textarea")) {
    markAsChosen(target.form, null);
    filterEarlierComments(target.form);
  }
});

document.addEventListener("reset", ({ target }) => dropPreview(target));

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-saves]")) {
    save(target.form);
  } else if (target.matches("[data-ticks-all]")) {
    for (const box of target.closest("fieldset").elements) box.checked = target.checked;
  }
});

// Back and Forward wait for any save, and ask about anything that is not saved, as a link does.
addEventListener("popstate", () => {
  runKeys();
  if (!isShown(location.href)) moveOn([{ url: location.href }]);
});

// A page that the browser has kept may be out of date.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});

// A page that shows work in progress links to itself, and is drawn again until that link goes.
setInterval(() => {
  const link = document.querySelector("a[data-follows]");
  if (link && !isBusy()) moveOn([{ url: link.href, stays: true }]);
}, 1000);

document.documentElement.classList.add("listening");

// The server renders every page. This file sends forms without leaving the page, so that a
// failed save keeps what was typed, and it adds the keys.

const page = () => document.getElementById("page");
const say = (text) => { document.getElementById("status").textContent = text; };

// Saves and keys take turns, so that a fast typist's next key acts on the page that follows.
let turn = Promise.resolve();
let turnsLeft = 0;
function inTurn(work) {
  turnsLeft += 1;
  turn = turn.then(work).catch(console.error).finally(() => { turnsLeft -= 1; });
}

// Sending a form

function complain(form, field, message) {
  const box = form.querySelector(`[name="${CSS.escape(field)}"]:not([type=hidden])`);
  const problem = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
  problem.textContent = message;
  if (box) {
    (box.closest("label") ?? box).after(problem);
    box.ariaInvalid = "true";
    box.focus();
  } else {
    form.append(problem);
  }
  problem.scrollIntoView({ block: "nearest" });
  say("");
}

// Gives whether it was saved.
async function send(form, body) {
  form.querySelectorAll(".problem").forEach((each) => each.remove());
  form.querySelectorAll("[aria-invalid]").forEach((each) => { each.ariaInvalid = null; });
  say("Working\u2026");
  let response;
  try {
    response = await fetch(form.getAttribute("action"), { method: "POST", body });
  } catch {
    complain(form, "", "This may not be saved: the desk did not answer. Is it still running?");
    return false;
  }
  if (!response.redirected) {
    const { field, message } = await response.json().catch(() => ({ message: response.statusText }));
    complain(form, field ?? "", field ? message : `Not done. ${message}`);
    return false;
  }
  show(response.url, await response.text(), form);
  say(form.dataset.done ?? "Saved");
  return true;
}

const formId = (form) => form.getAttribute("id");  // a field called `id` hides the property
const sending = new WeakSet();
let dropKeys = false;  // after a failed save, the keys that were typed ahead must not move on

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (sending.has(form)) return;  // a double click
  sending.add(form);
  const body = new FormData(form, event.submitter);
  inTurn(async () => {
    // An earlier save may have drawn the page again since this form was submitted.
    dropKeys = !(await send(document.getElementById(formId(form)) ?? form, body));
    sending.delete(form);
  });
});

// Showing the page that came back

const isTyped = (box) => box.matches("textarea, input:not([type])") && box.value !== box.defaultValue;
const typedBoxes = () => [...page().querySelectorAll("form :is(input, textarea)")].filter(isTyped);

function show(url, html, sentForm) {
  const next = new DOMParser().parseFromString(html, "text/html");
  const isSamePage = url === location.href.split("#")[0];
  const typed = typedBoxes().filter((box) => formId(box.form) !== (sentForm && formId(sentForm)));
  const open = [...page().querySelectorAll("details[open][id]")].filter((d) => !d.contains(sentForm));
  const comment = document.querySelector("#comment.open");
  const scrolled = [scrollY, document.getElementById("panel")?.scrollTop];
  page().replaceWith(next.getElementById("page"));
  document.title = next.title;
  if (!isSamePage) {
    history.pushState(null, "", url);
    shownAddress = location.pathname + location.search;
    lastGiven = null;
    scrollTo(0, 0);
  } else {
    for (const { id } of open) document.getElementById(id)?.setAttribute("open", "");
    if (comment && comment !== sentForm) openComment(comment.file.value, comment.line.value);
    for (const box of typed) {
      const twin = document.getElementById(formId(box.form))?.elements[box.name];
      if (twin) twin.value = box.value;
    }
    scrollTo(0, scrolled[0]);
    document.getElementById("panel")?.scrollTo(0, scrolled[1]);
  }
  highlightFirstBlank();
}

async function go(url) {
  if (typedBoxes().length && !confirm("Leave without saving what you typed?")) return;
  say("");
  try {
    const response = await fetch(url);
    show(response.url, await response.text(), null);
  } catch {
    say("The desk did not answer.");
  }
}

let shownAddress = location.pathname + location.search;
addEventListener("popstate", () => {
  if (shownAddress !== location.pathname + location.search) location.reload();
});

// Comments

function openComment(file, line) {
  const form = document.getElementById("comment");
  const oldRow = form.closest("tr");
  const row = file && document.getElementById(`${file}-${line}`);
  form.file.value = row ? file : "";
  form.line.value = row ? line : "";
  if (row) {
    const holder = document.createElement("tr");
    holder.insertCell();
    holder.insertCell().append(form);
    row.after(holder);
  } else {
    document.querySelector(".code").prepend(form);
  }
  oldRow?.remove();
  form.classList.add("open");
  form.scrollIntoView({ block: "nearest" });
  form.reason.focus({ preventScroll: true });
}

function closeComment() {
  const form = document.getElementById("comment");
  form.reason.value = "";
  form.reason.blur();
  form.classList.remove("open");
  form.querySelectorAll(".reuse button").forEach((button) => { button.hidden = false; });
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches("#comment textarea")) return;
  const words = target.value.toLowerCase().split(/\s+/);
  for (const button of target.form.querySelectorAll(".reuse button")) {
    button.hidden = !words.every((word) => button.value.toLowerCase().includes(word));
  }
});

// Approvals

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-ticks-all]")) return;
  for (const box of target.closest("fieldset").elements) box.checked = target.checked;
});

// Marks by hand

const handForms = () => [...document.querySelectorAll("form.hand")];
let lastGiven = null;  // the id of the form that `h` adds to

function highlight(form) {
  for (const each of handForms()) each.classList.toggle("target", each === form);
}

function highlightFirstBlank() {
  highlight(handForms().find((form) => !form.elements.value.value) ?? handForms()[0]);
}

async function give(form, mark) {
  form.elements.value.value = mark;
  lastGiven = formId(form);
  dropKeys = !(await send(form, new FormData(form)));
}

function onKey(key) {
  const target = document.querySelector("form.hand.target");
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (control) return control.href ? go(control.href) : control.click();
  if (!target) return null;
  const box = target.elements.value;
  if (/^\d$/.test(key) && box.dataset.most < 10) return give(target, key);
  if (/^[\dm]$/.test(key)) {  // a mark that may have two digits is typed, and Enter saves it
    box.value = key === "m" ? box.value : key;
    box.focus();
    if (key === "m") box.select();
  }
  if (key === "h") {
    const form = document.getElementById(lastGiven) ?? target;
    return give(form, Math.floor(form.elements.value.defaultValue) + 0.5);
  }
  if (key === "x") highlight(handForms()[(handForms().indexOf(target) + 1) % handForms().length]);
  return null;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const form = target.closest("form");
  const isWaiting = form && sending.has(form);
  if (key === "Escape") {
    if (target.closest("#comment")) closeComment();
    target.blur();
  } else if (key === "Enter" && target.matches("#comment textarea, #lot [name=comment]")) {
    event.preventDefault();
    form.requestSubmit(form.querySelector("button[value=comment]"));
  } else if (isWaiting || !target.matches("input, textarea, select")) {
    if (!/^[\dchjkmnx]$/.test(key) || event.repeat || !document.querySelector(".bench")) return;
    event.preventDefault();
    if (!turnsLeft) dropKeys = false;
    inTurn(() => (dropKeys ? null : onKey(key)));
  }
});

document.addEventListener("click", ({ target }) => {
  const row = target.closest(".code tr[data-line]");
  const quick = target.closest("[data-mark]");
  if (row && getSelection().isCollapsed) openComment(row.closest("table").dataset.file, row.dataset.line);
  if (quick) inTurn(() => give(document.getElementById(formId(quick.form)), quick.dataset.mark));
  if (target.closest("#general")) openComment();
  if (target.closest("#cancel")) closeComment();
});

addEventListener("beforeunload", (event) => {
  if (turnsLeft || typedBoxes().length) event.preventDefault();
});
highlightFirstBlank();

// Keys that are pressed outside any box. They wait for a short pause, and run only if all of them
// together are commands. Anything else is words, which go into a draft comment.

import { giveSharedComment, openComment } from "./comments.js";
import { addFraction, beginTyping, give, handForms, highlightNext, highlighted } from "./marks.js";
import { begin, end, notify } from "./page.js";
import { moveOn } from "./saves.js";

const PAUSE = 400;  // milliseconds
const LONG_PAUSE = 1500;  // when more is likely to follow

// First perhaps a fraction, then any number of steps, then one thing that ends them.
const FRACTION = String.raw`h|[.,]\d+`;
const MARK = String.raw`m?\d+(?!\d)(?:[.,]\d+(?!\d)|h)?`;
const LINE = String.raw`[lL]\d+(?:[.:]\d+)?`;
const STEP = String.raw`${MARK}|x|(?:${LINE})?s\d+(?!\d)`;
const COMMANDS = new RegExp(`^(${FRACTION})?((?:${STEP})*)([njk]*|c|m|${LINE}c?)$`);

let typed = "";
let timer;

export const areKeysWaiting = () => typed !== "";
const couldBecomeCommands = (text) => COMMANDS.test(text) || COMMANDS.test(`${text}1`);

// `s1` may be the start of `s12`.
function couldBeALaterComment(text) {
  const [, digits] = text.match(/s(\d+)$/) ?? [];
  const numbers = [...document.querySelectorAll("#shared [data-number]")].map((tick) => tick.dataset.number);
  return numbers.some((number) => number !== digits && number.startsWith(digits));
}

function wait(text) {
  typed = text;
  clearTimeout(timer);
  document.getElementById("keys").textContent = text;
  if (!text) return end("keys");
  begin("keys");
  const expectsMore = !COMMANDS.test(text) || /^h$|[lL][\d.:]+$/.test(text) || couldBeALaterComment(text);
  timer = setTimeout(runKeys, expectsMore ? LONG_PAUSE : PAUSE);
  return null;
}

export function addKey(key) {
  // "could be shorter" and "1c is wrong" are words. In "1cLong lines", the `c` opens the box.
  const opensTheBox = typed === "c" ? /[\p{Lu}\p{N}]/u : /[\p{L}\p{N}]/u;
  if (typed.endsWith("c") && opensTheBox.test(key)) {
    runKeys();
    openComment("", "", key);
    return;
  }
  wait(typed + key);
  if (!couldBecomeCommands(typed)) runKeys();
}

export const rubOutKey = () => wait(typed.slice(0, -1));
export const forgetKeys = () => wait("");

export function takeAsWords() {
  openComment("", "", typed);
  wait("");
}

export function runKeys(isEntered = false) {
  if (!typed) return;
  const [isCommands, fraction, steps = "", ending] = typed.match(COMMANDS) ?? [];
  const eachStep = steps.match(new RegExp(STEP, "g")) ?? [];
  const givesMarks = fraction || ending === "m" || eachStep.some((step) => /^[m\dx]/.test(step));
  if (!isCommands || (givesMarks && !handForms().length)) {
    takeAsWords();
    return;
  }
  wait("");
  if (fraction) addFraction(fraction === "h" ? "5" : fraction.slice(1));
  for (const [n, step] of eachStep.entries()) {
    const isFinished = isEntered || ending !== "" || n < eachStep.length - 1;
    if (step === "x") highlightNext();
    else if (/^[m\d]/.test(step)) runMark(step, isFinished);
    else if (!runShared(step)) return;
  }
  runEnding(ending);
}

function runMark(step, isFinished) {
  const number = step.replace("m", "").replace("h", ".5");
  const [whole] = number.match(/\d+/);
  if (step.startsWith("m") || highlighted().elements.value.dataset.most >= 10) {
    if (isFinished || step.endsWith("h")) give(highlighted(), number);
    else beginTyping(number);
    return;
  }
  // Where there are several marks by hand, each digit gives the next.
  const earlier = whole.length <= handForms().length ? [...whole.slice(0, -1)] : [];
  for (const mark of [...earlier, number.slice(earlier.length)]) give(highlighted(), mark);
}

function runShared(step) {
  const [line, number] = step.split("s");
  const place = line ? placeOf(line) : [];
  if (!place) return false;
  const isGiven = giveSharedComment(number, ...place);
  if (!isGiven) notify(`The shared list has no comment ${number}.`);
  return isGiven;
}

function runEnding(ending) {
  if (ending === "c") {
    openComment();
  } else if (ending === "m") {
    beginTyping("");
  } else if (/^[lL]/.test(ending)) {
    const place = placeOf(ending);
    if (place) openComment(...place);
  } else if (ending) {
    moveOn([...ending].map((key) => ({ key })));
  }
}

// `L20` is line 20 of the first file in view, and `L2.20` is that line of knight2.py.
function placeOf(keys) {
  const [line, part] = keys.match(/\d+/g).map(Number).reverse();
  const tables = [...document.querySelectorAll(".code table.source")];
  const inView = tables.find((table) => table.getBoundingClientRect().bottom > innerHeight / 4);
  const file = part ? `knight${part}.py` : (inView ?? tables.at(-1))?.dataset.file;
  if (document.getElementById(`${file}-${line}`)) return [file, String(line)];
  notify(`There is no line ${line} in ${file ?? "their work"}.`);
  return null;
}

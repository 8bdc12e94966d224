// Shortcuts. An answer must belong to a trace that the person had time to see, and text that was
// meant for a box must never run as shortcuts.
"use strict";

// Longer than a slow double click, and shorter than anyone takes to read a trace.
const READING_MS = 800;
// Typing has stopped after a pause this long.
const TYPING_MS = 1000;
// A letter that comes this soon after a shortcut shows that the shortcut began a word.
const WORD_MS = 500;
let early = [];
let reading;
let typing;
// The last shortcut: when it was pressed, and how to take it back.
let last;
let warning;

const isBox = (one) => one.matches("textarea, select, input:not([type=checkbox], [type=radio])");
const isUnread = (one) => one?.closest("[data-once-read][aria-disabled]");
const stored = () => Number(document.getElementById("undo")?.dataset.stored);
const tell = (text) => document.getElementById("not-taken")?.replaceChildren(text);

// On a layout with no Latin letters, a key goes by its place on the keyboard.
function shortcutOf({ key, code, shiftKey }) {
  const byPlace = /^Key(\w)$/.exec(code) ?? (shiftKey ? null : /^Digit(\d)$/.exec(code));
  const name = /^[a-z0-9]$/i.test(key) ? key : byPlace?.[1];
  return name && document.querySelector(`[data-key="${name.toLowerCase()}"]`);
}

function startReading() {
  const answers = document.querySelectorAll("[data-once-read]");
  answers.forEach((one) => one.setAttribute("aria-disabled", "true"));
  clearTimeout(reading);
  reading = setTimeout(() => answers.forEach((one) => one.removeAttribute("aria-disabled")), READING_MS);
}

// "price is wrong", typed outside the box, must not pass the trace.
function takeBack({ target, storedBefore }) {
  if (target.matches("[type=checkbox]")) target.click();
  else if (target.name === "answer" && stored() > storedBefore) {
    warning = "That key began a word, so its answer was undone. To type a reason, press W first.";
    early = [];
    document.getElementById("undo").requestSubmit();
  }
}

function ignoreTyping(pressedAt) {
  if (!typing) warning = "Those keys were not taken. To type a reason, press W first.";
  if (pressedAt - last?.pressedAt < WORD_MS) takeBack(last);
  last = null;
  clearTimeout(typing);
  typing = setTimeout(() => (typing = null), TYPING_MS);
  tell(warning);
}

// Says whether the key was used.
function act(event) {
  const focused = document.activeElement;
  if (isBox(focused)) {
    const leaves = event.key === "Escape" || (event.key === "Enter" && "leave" in focused.dataset);
    if (leaves) focused.blur();
    return leaves;
  }
  const target = shortcutOf(event);
  const isText = event.key.length === 1 && (event.key !== " " || typing);
  if (isText && (typing || !target) && document.querySelector(".desk")) {
    ignoreTyping(event.pressedAt);
    return true;
  }
  if (!target) return false;
  if (event.repeat) return true;
  last = null;
  if (isUnread(target)) {
    tell("That came too soon after this trace appeared, so it was not taken.");
    return true;
  }
  tell("");
  if (target.matches("input[type=text], summary")) target.focus();
  if (target.matches("[type=checkbox]")) target.scrollIntoView({ block: "nearest" });
  last = { target, pressedAt: event.pressedAt, storedBefore: stored() };
  if (target.matches("input[type=text]")) target.selectionStart = target.value.length;
  else target.click();
  return true;
}

// Keys that were pressed during a save belong to the page that follows it.
function replay() {
  while (early.length && !busy) {
    const event = early.shift();
    const box = document.activeElement;
    if (act(event) || !box.matches("input[type=text], textarea")) continue;
    if (event.key === "Backspace") box.value = box.value.slice(0, -1);
    else if ([...event.key].length === 1) box.value += event.key;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

document.addEventListener("keydown", (event) => {
  const { ctrlKey, metaKey, altKey, key } = event;
  // AltGr types a character, and some systems report it as Ctrl and Alt.
  if (((ctrlKey || metaKey || altKey) && !event.getModifierState("AltGraph")) || event.isComposing) return;
  event.pressedAt = performance.now();
  // A word stays a word, however long the page takes.
  const waits = busy && !(typing && key.length === 1);
  if (waits && document.querySelector("[data-key]") && /^(.|Backspace|Enter|Escape)$/u.test(key)) {
    early.push(event);
    event.preventDefault();
  } else if (!waits && act(event)) event.preventDefault();
});
document.addEventListener("click", (event) => isUnread(event.target) && event.preventDefault(), true);
document.addEventListener("shown", () => {
  startReading();
  if (typing) tell(warning);
  replay();
});
document.addEventListener("not-shown", () => {
  // They were meant for a page that never came, and the rest of that text may still be on its way.
  last = null;
  if (early.splice(0).length) ignoreTyping();
});
startReading();

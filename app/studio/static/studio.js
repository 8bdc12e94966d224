// Every page works as plain forms and links. This adds keys, live progress, and errors that leave
// a form as it was typed.
"use strict";

const POLL_MS = 400;
let busy = false;
let unsaved = false;
let polling;
let shownAt;

const here = () => location.pathname + location.search;
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// A page can bring styles and scripts of its own. A script runs once, so one that sets a page up
// listens for "shown".
function loadAssets(page) {
  const address = (one) => one.getAttribute("href") ?? one.getAttribute("src");
  const assets = (of) => [...of.head.querySelectorAll("link[rel=stylesheet], script[src]")];
  const held = assets(document).map(address);
  for (const one of assets(page).filter((one) => !held.includes(address(one)))) {
    const script = one.matches("script") && Object.assign(document.createElement("script"), { src: address(one) });
    document.head.append(script || one);
  }
}

function show(page, address) {
  loadAssets(page);
  document.title = page.title;
  document.body.replaceWith(page.body);
  if (address !== location.href) history.pushState(null, "", address);
  unsaved = false;
  scrollTo(0, 0);
  document.querySelector("main").focus({ preventScroll: true });
  start();
  document.dispatchEvent(new Event("shown"));
}

function complain(form, content) {
  const problem = document.createElement("div");
  problem.className = "problem";
  problem.setAttribute("role", "alert");
  problem.append(content);
  if (form.hidden) document.querySelector(".head").after(problem);
  else form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

function plainProblem(text) {
  return Object.assign(document.createElement("p"), { className: "callout bad", textContent: text });
}

async function submit(event) {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (busy) return;
  busy = true;
  const data = new FormData(form, event.submitter);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  event.submitter?.setAttribute("aria-busy", "true");
  document.querySelectorAll(".problem").forEach((old) => old.remove());
  try {
    const response = await fetch(form.action, { method: "POST", body });
    const text = await response.text();
    const page = parse(text);
    // After a redirect the change was made, whatever the next page says.
    if (response.ok || (response.redirected && page.querySelector("main"))) {
      const stays = "stay" in form.dataset && new URL(response.url).pathname === location.pathname;
      const height = scrollY;
      show(page, response.url);
      if (stays) scrollTo(0, height);
    } else complain(form, page.querySelector(".problem > *") ?? plainProblem(text));
  } catch {
    complain(form, plainProblem("The studio did not answer, so this may not be saved. Is it still running?"));
  } finally {
    event.submitter?.removeAttribute("aria-busy");
    busy = false;
  }
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing) {
    if (event.key === "Escape" || (event.key === "Enter" && "leave" in event.target.dataset)) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const target = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!target) return;
  event.preventDefault();
  // A key that is held down, or pressed early, must not label a trace that nobody has read.
  if (busy || event.repeat) return;
  if (target.matches("input[type=text]")) return target.focus();
  if (target.matches("summary")) target.focus();
  if (target.matches("a")) busy = true;
  target.click();
}

async function poll() {
  const live = document.getElementById("live");
  try {
    const response = await fetch("/run");
    const page = parse(await response.text());
    if (!live.isConnected) return;
    if (!page.getElementById("live") && page.querySelector("main")) return show(page, response.url);
    live.replaceWith(page.getElementById("live"));
  } catch {
    live.textContent = "The studio does not answer. Is it still running?";
  }
  polling = setTimeout(poll, POLL_MS);
}

function start() {
  shownAt = here();
  clearTimeout(polling);
  if (document.querySelector("[data-poll]")) polling = setTimeout(poll, POLL_MS);
  document.querySelectorAll("[data-load]").forEach(async (slot) => {
    const response = await fetch(slot.dataset.load);
    if (response.ok) slot.replaceChildren(...parse(await response.text()).body.childNodes);
  });
  const current = document.querySelector(".list [aria-current]");
  if (current) current.parentNode.scrollTop = current.offsetTop - current.parentNode.clientHeight / 2;
}

document.addEventListener("submit", submit);
document.addEventListener("keydown", press);
document.addEventListener("input", ({ target }) => {
  if (target.closest("[data-guard]")) unsaved = true;
});
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  const box = document.getElementById(target.dataset.copy);
  box.select();
  await navigator.clipboard.writeText(box.value);
  target.textContent = "Copied";
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("pageshow", () => (busy = false));
addEventListener("popstate", () => shownAt === here() || location.reload());
document.addEventListener("dragover", (event) => event.target.closest?.(".drop") && event.preventDefault());
document.addEventListener("drop", (event) => {
  const input = event.target.closest?.(".drop")?.querySelector("input");
  if (!input) return;
  event.preventDefault();
  const first = new DataTransfer();
  if (event.dataTransfer.files.length) first.items.add(event.dataTransfer.files[0]);
  input.files = first.files;
});

// The cookie holds the token from here on, so it can leave the address bar.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);
start();

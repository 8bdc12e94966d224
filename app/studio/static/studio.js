// Every page works as plain forms and links. This adds live progress, and errors that leave a form
// as it was typed. keys.js adds the shortcuts.
"use strict";

const POLL_MS = 400;
let busy = false;
let unsaved = false;
let polling;
let shownAt;

const here = () => location.pathname + location.search;
const nameOn = (page) => page.querySelector("[data-reviewer]")?.dataset.reviewer;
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
  busy = false;
  start();
  document.dispatchEvent(new Event("shown"));
}

function complain(form, content) {
  const problem = document.createElement("div");
  problem.className = "problem";
  problem.setAttribute("role", "alert");
  problem.append(content);
  if (form.dataset.wayOut) problem.append(Object.assign(document.createElement("a"), { href: form.dataset.wayOut, textContent: "Reload the queue" }));
  if (form.hidden) document.querySelector(".head").after(problem);
  else form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

function plainProblem(text) {
  return Object.assign(document.createElement("p"), { className: "callout bad", textContent: text });
}

// Each tab keeps the name that it labels under, whatever another tab changes the usual one to.
function asThisTab() {
  const name = sessionStorage.reviewer;
  return name ? { "Truerate-Reviewer": encodeURIComponent(name) } : {};
}

async function submit(event) {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (busy) return;
  busy = true;
  const data = new FormData(form, event.submitter);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const renames = "renames" in form.dataset;
  event.submitter?.setAttribute("aria-busy", "true");
  document.querySelectorAll(".problem").forEach((old) => old.remove());
  let problem;
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: renames ? {} : asThisTab() });
    const text = await response.text();
    const page = parse(text);
    // After a redirect the change was made, whatever the next page says.
    if (response.ok || (response.redirected && page.querySelector("main"))) {
      const stays = "stay" in form.dataset && new URL(response.url).pathname === location.pathname;
      const height = scrollY;
      if (renames) delete sessionStorage.reviewer;
      show(page, response.url);
      if (stays) scrollTo(0, height);
      return;
    }
    problem = page.querySelector(".problem > *") ?? plainProblem(text);
  } catch {
    problem = plainProblem("The studio did not answer, so this may not be saved. Is it still running?");
  }
  complain(form, problem);
  form.querySelector("[name=then]")?.remove();
  event.submitter?.removeAttribute("aria-busy");
  busy = false;
  document.dispatchEvent(new Event("not-shown"));
}

// With no page load, so that keys which are pressed meanwhile are kept.
async function visit(address) {
  busy = true;
  try {
    const response = await fetch(address, { headers: asThisTab() });
    const page = parse(await response.text());
    // The project may spell this tab's name in another way by now.
    if (nameOn(page)) sessionStorage.reviewer = nameOn(page);
    if (page.querySelector("main")) return show(page, response.url);
  } catch {
    // The browser says what is wrong.
  }
  location.assign(address);
}

function follow(event) {
  const link = event.target.closest("a[data-key], main:has([data-reviewer]) nav a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (busy) return;
  // Going further back saves what was changed here, as carrying on does.
  const keep = link.dataset.place && link.closest("form")?.querySelector("[value=keep]");
  if (!keep) return visit(link.href);
  keep.form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "then", value: link.dataset.place }));
  keep.form.requestSubmit(keep);
}

async function poll() {
  const live = document.getElementById("live");
  try {
    const response = await fetch("/run");
    const page = parse(await response.text());
    if (!live.isConnected) return;
    if (!page.getElementById("live") && page.querySelector("main")) return show(page, response.url);
    const newer = page.getElementById("live");
    if (newer) live.replaceWith(newer);
    else live.textContent = "The studio could not say how far this has got. Its terminal has the details.";
  } catch {
    live.textContent = "The studio does not answer. Is it still running?";
  }
  polling = setTimeout(poll, POLL_MS);
}

function start() {
  shownAt = here();
  const named = nameOn(document);
  if (named && named !== (sessionStorage.reviewer ??= named)) visit(location.href);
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
document.addEventListener("click", follow);
document.addEventListener("input", ({ target }) => {
  if (target.closest("[data-guard]")) unsaved = true;
});
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  const box = document.getElementById(target.dataset.copy);
  box.select();
  // Only HTTPS and loopback pages have the clipboard's API.
  if (navigator.clipboard) await navigator.clipboard.writeText(box.value);
  else document.execCommand("copy");
  target.textContent = "Copied";
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("pageshow", ({ persisted }) => persisted && (busy = false));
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

// The cookie stands for the token from here on, so the token can leave the address bar.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);
start();

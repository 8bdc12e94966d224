// Keeps an upload's preview true to what is picked. Only "Import" stores anything.
"use strict";

{
  let latest = 0;

  document.addEventListener("change", async ({ target }) => {
    const form = target.closest("form.preview");
    if (!form) return;
    const turn = ++latest;
    form.querySelector("#outcome").setAttribute("aria-busy", "true");
    const body = new URLSearchParams(new FormData(form));
    const text = await fetch(form.action, { method: "POST", body }).then((reply) => reply.text(), () => "");
    if (turn !== latest || !form.isConnected) return;
    const outcome = new DOMParser().parseFromString(text, "text/html").getElementById("outcome");
    // Another tab has imported or discarded it, or the studio has stopped.
    if (!outcome) return location.reload();
    form.querySelector(".problem")?.remove();
    form.querySelector("#outcome").replaceWith(outcome);
  });
}

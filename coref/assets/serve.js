// The server's page: sends the form, and shows progress, then the result or the error.
(() => {
  "use strict";
  const $ = (id) => document.getElementById(id);
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  let request = null;

  async function resolve(text, signal) {
    const headers = { "Content-Type": "application/json" };
    const token = $("token").value.trim();
    if (/[^ -~]/.test(token)) throw new Error("The token has a character that no token can have.");
    if (token) headers.Authorization = `Bearer ${token}`;
    const body = JSON.stringify({ id: "Clusters", text, markup: $("markup").value });
    const url = `view?noun_phrases=${$("noun-phrases").checked}`;
    const response = await fetch(url, { method: "POST", headers, body, signal }).catch(() => {
      throw new Error("The server cannot be reached. Is it still running?");
    });
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    if (response.status === 401) throw new Error("Enter this server’s token, then try again.");
    throw new Error(`Not resolved: ${answer?.detail ?? `the answer was ${response.status}`}.`);
  }

  function show({ clusters, resolved }) {
    $("clusters").innerHTML = clusters; // the server has escaped the text in it
    $("resolved").replaceChildren();
    for (const [text, original] of resolved) {
      const mark = original === null ? null : document.createElement("mark");
      if (mark) Object.assign(mark, { textContent: text, title: `was “${original}”` });
      $("resolved").append(mark ?? text);
    }
    $("result").hidden = false;
  }

  function working(on) {
    $("go").disabled = on;
    $("cancel").hidden = $("progress").hidden = !on;
    $("clock").textContent = "";
  }

  $("form").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (request) return;
    request = new AbortController();
    const text = $("text").value;
    const words = counted(text.match(/\S+/g)?.length ?? 0, "word");
    const started = performance.now();
    const seconds = (digits) => `${((performance.now() - started) / 1000).toFixed(digits)} s`;
    const clock = setInterval(() => ($("clock").textContent = seconds(0)), 1000);
    $("result").hidden = $("error").hidden = true;
    $("status").textContent = `Resolving ${words}…`;
    working(true);
    try {
      const answer = await resolve(text, request.signal);
      show(answer);
      const edits = counted((answer.resolved.length - 1) / 2, "replacement");
      const foreign = answer.foreign ? " This does not look like English, the only language known." : "";
      $("status").textContent = `${words} in ${seconds(1)}, with ${edits}.${foreign}`;
    } catch (error) {
      $("status").textContent = request.signal.aborted ? "Cancelled." : "";
      $("error").hidden = request.signal.aborted;
      $("error").textContent = error.message;
    } finally {
      clearInterval(clock);
      working(false);
      request = null;
    }
  });

  $("cancel").addEventListener("click", () => request?.abort());
  $("text").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
  });
  $("copy").addEventListener("click", async () => {
    getSelection().selectAllChildren($("resolved"));
    try {
      await navigator.clipboard.writeText($("resolved").textContent);
      $("status").textContent = "Copied.";
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP from another machine.
      $("status").textContent = "Selected: press Ctrl+C to copy.";
    }
  });
})();

// What only the browser can know: that the console has gone quiet, and that a pedal bounces.
window.kitter = (() => {
  const LOST_AFTER_MS = 1500;
  const BOUNCE_MS = 400;
  const lastTouched = new Map();
  let heardAt = performance.now() + 5000;

  const isLost = () => performance.now() - heardAt > LOST_AFTER_MS;
  setInterval(() => document.documentElement.classList.toggle("lost", isLost()), 100);

  function bounces(what, event) {
    const before = lastTouched.get(what) ?? -Infinity;
    lastTouched.set(what, event.timeStamp);
    return event.timeStamp - before < BOUNCE_MS;
  }

  function onKey(event) {
    if (!document.querySelector(`[data-key="${CSS.escape(event.key)}"]`)) return;
    event.preventDefault();
    if (bounces(event.key, event) || event.type === "keyup" || event.repeat || isLost()) return;
    const button =
      document.querySelector(`.stop[data-key="${event.key}"]`) ??
      (document.querySelector(".q-dialog") ?? document).querySelector(`[data-key="${event.key}"]`);
    if (button && getComputedStyle(button).pointerEvents !== "none") button.click();
  }

  function onClick(event) {
    // At the bench, the refusal of an earlier press would be taken for the answer to this one.
    if (event.target.closest(".big")) document.querySelectorAll(".q-notification button").forEach((ok) => ok.click());
    const button = event.isTrusted && event.target.closest("[data-key]");
    if (button && bounces(button.textContent, event)) event.stopPropagation();
  }

  addEventListener("keydown", onKey, true);
  addEventListener("keyup", onKey, true);
  addEventListener("click", onClick, true);

  return {
    lastBeat: 0,
    beat(consoleSeconds) {
      this.lastBeat = consoleSeconds;
      heardAt = performance.now();
      // After a timeout NiceGUI would load the page again, and leave the browser on an error page.
      window.socket.io.timeout(false).reconnectionDelayMax(1000);
    },
  };
})();

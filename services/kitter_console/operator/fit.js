// The page never scrolls, and a precaution must never be cut off: so text that overflows its box is made smaller.
const fit = () => {
  for (const box of document.querySelectorAll(".fits")) {
    box.style.fontSize = "";
    for (let share = 95; share >= 50 && box.scrollHeight > box.clientHeight + 1; share -= 5) box.style.fontSize = `${share}%`;
  }
};
new MutationObserver(fit).observe(document.body, { childList: true, characterData: true, subtree: true });
addEventListener("resize", fit);
document.fonts.addEventListener("loadingdone", fit);

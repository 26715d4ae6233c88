// Follows a drag over a photo, and gives its box as shares of the photo's width and height.
(down) => {
  const LEAST_PX = 4;
  if (down.button) return;
  const canvas = down.currentTarget;
  const band = Object.assign(document.createElement("div"), { className: "marked" });
  const shares = (event) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((each) => Math.min(Math.max(each, 0), 1));
  };
  const [fromX, fromY] = shares(down);
  const boxTo = (event) => {
    const [x, y] = shares(event);
    return { left: Math.min(x, fromX), top: Math.min(y, fromY), width: Math.abs(x - fromX), height: Math.abs(y - fromY) };
  };
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (event) => {
    for (const [side, share] of Object.entries(boxTo(event))) band.style[side] = `${100 * share}%`;
    canvas.append(band);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
    band.remove();
    const box = boxTo(event);
    const isBox = Math.min(box.width * canvas.clientWidth, box.height * canvas.clientHeight) >= LEAST_PX;
    if (event.type === "pointerup" && isBox) emit(box);
  };
}

// Makes each tree one tab stop, with arrow keys inside it. Without this, each node is a stop.
for (const stage of document.querySelectorAll(".adacomp .ada-stage")) {
  const spots = [...stage.querySelectorAll(".ada-spot")];
  const parentOf = (spot) => spots[spot.dataset.parent];
  const childrenOf = (spot) => spots.filter((other) => parentOf(other) === spot);
  const sibling = (spot, step) => {
    const all = childrenOf(parentOf(spot));
    return all[all.indexOf(spot) + step];
  };
  const [up, down, back, on] = stage.closest(".ada-sideways")
    ? ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
    : ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
  const moves = {
    [up]: parentOf,
    [down]: (spot) => childrenOf(spot)[0],
    [back]: (spot) => sibling(spot, -1),
    [on]: (spot) => sibling(spot, 1),
    Home: () => spots[0],
  };
  const rove = (current) => spots.forEach((spot) => (spot.tabIndex = spot === current ? 0 : -1));
  rove(spots[0]);
  stage.addEventListener("focusin", ({ target }) => {
    rove(target);
    target.firstElementChild.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  stage.addEventListener("keydown", (event) => {
    if (event.key === "Escape") event.target.blur();
    if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key](event.target)?.focus({ preventScroll: true });
  });
}

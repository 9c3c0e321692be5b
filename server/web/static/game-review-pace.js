// The review's table of each ante's best hand against its target.

import { figure, make } from "./cards.js";
import { moveLink, tableOf } from "./game-review.js";

export function paceByAnte(antes) {
  const rows = antes.map(({ ante, blind, target, move, hand, chips, behind }) => [
    figure(ante),
    moveLink(move, hand),
    figure(chips),
    make("span", "", figure(target), make("br"), make("small", "muted", blind)),
    behind ? make("span", "is-weaker", "Behind") : "Kept up",
  ]);
  return rows.length ? tableOf(["Ante", "Best hand", "Scored", "Target", "Pace"], rows, [2, 3]) : make("p", "muted", "It played no hand.");
}

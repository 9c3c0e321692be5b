// Sends a chosen or dropped file to /api/verify, and shows the verdict. What the file says only ever becomes text.
const [input, drop, status, verdict] = ["file", "drop", "status", "verdict"].map((id) => document.getElementById(id));
const MOST_BYTES = Number(input.dataset.mostBytes);
const TOO_LARGE = `it is larger than ${MOST_BYTES / 2 ** 20} MiB`;
const GAME_NAMES = JSON.parse(verdict.dataset.gameNames);
const GZIP = "1f8b";
const XZ = "fd377a585a00";
const ARCHIVES = { "504b0304": "zip", "425a68": "bzip2", "377abcaf": "7z" };

class Unreadable extends Error {}

async function contentOf(file) {
  const head = await file.slice(0, 6).arrayBuffer().catch(() => {
    throw new Unreadable("it is a folder, or the browser may not open it");
  });
  const magic = Array.from(new Uint8Array(head), (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (magic === XZ) {
    throw new Unreadable("browsers cannot unpack xz. Unpack it with “xz -dk FILE”, or give it to “runner verify FILE”");
  }
  for (const [start, kind] of Object.entries(ARCHIVES)) {
    if (magic.startsWith(start)) throw new Unreadable(`it is a ${kind} file. Unpack it first`);
  }
  if (file.size > MOST_BYTES) throw new Unreadable(TOO_LARGE);
  return magic.startsWith(GZIP) ? gunzip(file) : file;
}

// Stops at the limit, since a small file can unpack to more than the tab can hold.
async function gunzip(file) {
  const reader = file.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks = [];
  for (let size = 0; size <= MOST_BYTES; size += chunks.at(-1).length) {
    const { done, value } = await reader.read().catch(() => {
      throw new Unreadable("it is a damaged gzip file");
    });
    if (done) return new Blob(chunks);
    chunks.push(value);
  }
  await reader.cancel();
  throw new Unreadable(`${TOO_LARGE} once unpacked`);
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const titled = (word) => word.slice(0, 1) + word.slice(1).toLowerCase();

function accepted({ verdict: run, finished, counts, rankedSeed }) {
  const { track, tally, difference } = run;
  const hosted = track.game === "hosted";
  const flags = run.flags.map(({ code, move, message }) => [
    `flag:${code}`,
    (move === null ? "" : `Move ${move + 1}: `) + (message || "No detail"),
  ]);
  return {
    accepted: true,
    score: run.score.toFixed(1),
    evalatroScore: run.evalatroScore.toFixed(1),
    progress: percent(run.progress),
    legality: percent(run.legality),
    modelId: run.modelId,
    effort: run.effort,
    game: `${GAME_NAMES[track.game]}, ${titled(track.deck)} Deck, ${titled(track.stake)} Stake, to ante ${track.targetAnte}, seed ${run.seed}`,
    illegal: `${tally.illegalActions} of ${tally.actions}`,
    endedBy: tally.endedBy,
    runHash: run.runHash,
    [run.outcome]: true,
    [run.evidence]: true,
    [run.official ? "official" : "community"]: true,
    [hosted ? "hosted" : !finished ? "unfinished" : counts ? "counts" : "leftOut"]: true,
    submitted: !hosted,
    otherSeed: !hosted && finished && !rankedSeed,
    difference,
    differencePlace: difference?.field.startsWith("opening ") ? "" : `At move ${difference?.move + 1}.`,
    differenceMessage: difference?.message,
    flagged: flags.length,
    ...Object.fromEntries(flags),
  };
}

// Gives a tone, a sentence about the file, and the values for the page's slots.
async function judge(file) {
  try {
    const response = await fetch("/api/verify", { method: "POST", body: await contentOf(file) });
    const reply = await response.json();
    if (response.ok) {
      return reply.verdict.evidence === "replayed"
        ? ["good", "is accepted: the replay reproduced the whole game.", accepted(reply)]
        : ["", "is accepted, but the replay differs from it.", accepted(reply)];
    }
    if (response.status === 422) {
      const place = reply.move === null ? "The header" : `Move ${reply.move + 1}`;
      return ["bad", "is refused: no real game can go this way.", { ...reply, refused: true, place }];
    }
    if ([400, 413].includes(response.status)) throw new Unreadable(reply.error);
    return ["bad", `was not judged: ${reply.error}.`];
  } catch (error) {
    if (error instanceof Unreadable) return ["bad", `cannot be read: ${error.message}.`];
    return ["bad", "was not judged: the board gave no answer. Try again."];
  }
}

function show(file, tone, sentence, values) {
  const name = document.createElement("bdi");
  name.textContent = file.name;
  status.className = `name notice ${tone}`;
  status.replaceChildren(name, ` ${sentence}`);
  verdict.hidden = !values;
  for (const slot of verdict.querySelectorAll("[data-text]")) slot.textContent = values?.[slot.dataset.text] ?? "";
  for (const part of verdict.querySelectorAll("[data-if]")) part.hidden = !values?.[part.dataset.if];
}

let latest;
async function verify(file) {
  if (!file) return;
  latest = file;
  show(file, "", "is being checked…");
  const result = await judge(file);
  if (latest === file) show(file, ...result);
}

input.addEventListener("change", () => {
  verify(input.files[0]);
  input.value = ""; // so that the same file can be chosen again after an edit
});
// The whole page takes a drop, or a near miss would make the browser leave it for the file.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
document.addEventListener("dragleave", () => drop.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  verify(event.dataTransfer.files[0]);
});

// Sends each chosen or dropped file to /api/verify, and shows its verdict. What a file says only ever becomes text.
import { fixed, percent } from "./figures.js";

const [input, drop, results, template] = ["file", "drop", "results", "result"].map((id) => document.getElementById(id));
const MOST_BYTES = Number(input.dataset.mostBytes);
const GAME_NAMES = JSON.parse(template.dataset.gameNames);
const LONGEST_WAIT_SECONDS = 60;
const ARCHIVES = { "504b0304": "zip", "425a68": "bzip2", "377abcaf": "7z" };

class Unreadable extends Error {}

// The board unpacks it, within its limits.
async function contentOf(file) {
  const head = await file.slice(0, 6).arrayBuffer().catch(() => {
    throw new Unreadable("it is a folder, or the browser may not open it");
  });
  const magic = Array.from(new Uint8Array(head), (byte) => byte.toString(16).padStart(2, "0")).join("");
  for (const [start, kind] of Object.entries(ARCHIVES)) {
    if (magic.startsWith(start)) throw new Unreadable(`it is a ${kind} file. Unpack it first`);
  }
  if (file.size > MOST_BYTES) throw new Unreadable(`it is larger than ${MOST_BYTES / 2 ** 20} MiB`);
  return file;
}

// Many files can use up the board's allowance, which soon comes back.
async function send(file) {
  for (let tries = 1; ; tries++) {
    const response = await fetch("/api/verify", { method: "POST", body: await contentOf(file) });
    const wait = Number(response.headers.get("Retry-After"));
    if (response.status !== 429 || !wait || wait > LONGEST_WAIT_SECONDS || tries === 3) return response;
    await new Promise((resume) => setTimeout(resume, wait * 1000));
  }
}

const titled = (word) => word.slice(0, 1) + word.slice(1).toLowerCase();

function accepted({ verdict: run, finished, counts, rankedSeed, stored, repeats, log, setAside }) {
  const { track, tally, difference } = run;
  const hosted = track.game === "hosted";
  const flags = run.flags.map(({ code, move, message }) => [
    `flag:${code}`,
    (move === null ? "" : `Move ${move + 1}: `) + (message || "No detail"),
  ]);
  const earlier = stored ?? repeats;
  const fresh = !finished ? "unfinished" : counts ? "counts" : "leftOut";
  return {
    accepted: true,
    score: fixed(run.score),
    evalatroScore: fixed(run.evalatroScore),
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
    [log ? "removed" : setAside ? "setAside" : stored ? "stored" : repeats ? "repeat" : fresh]: true,
    earlier,
    earlierPage: earlier && `/game/${encodeURIComponent(earlier)}`,
    log,
    submitted: !hosted,
    otherSeed: !hosted && !earlier && finished && !rankedSeed,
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
    const response = await send(file);
    const reply = await response.json();
    if (response.ok) {
      return reply.verdict.evidence === "replayed"
        ? ["good", "is accepted: the replay reproduced the whole game.", accepted(reply)]
        : ["", "is accepted, but the replay differs from it.", accepted(reply)];
    }
    if (response.status === 422) {
      const place = reply.move === null ? "The game as a whole" : `Move ${reply.move + 1}`;
      return ["bad", "is refused: this board would not take it.", { ...reply.explanation, refused: true, place }];
    }
    if ([400, 413].includes(response.status)) throw new Unreadable(reply.error);
    return ["bad", `was not judged: ${reply.error}.`];
  } catch (error) {
    if (error instanceof Unreadable) return ["bad", `cannot be read: ${error.message}.`];
    return ["bad", "was not judged: the board gave no answer. Try again."];
  }
}

function show(result, file, tone, sentence, values) {
  const [status, verdict] = result.children;
  const name = document.createElement("bdi");
  name.textContent = file.name;
  status.className = `status name notice ${tone}`;
  status.replaceChildren(name, ` ${sentence}`);
  verdict.hidden = !values;
  for (const slot of verdict.querySelectorAll("[data-text]")) slot.textContent = values?.[slot.dataset.text] ?? "";
  for (const link of verdict.querySelectorAll("[data-href]")) link.href = values?.[link.dataset.href] ?? "";
  for (const part of verdict.querySelectorAll("[data-if]")) part.hidden = !values?.[part.dataset.if];
}

// The newest files come first on the page. They are sent one at a time.
let queue = Promise.resolve();
function verify(files) {
  const added = Array.from(files, (file) => {
    const result = template.content.firstElementChild.cloneNode(true);
    show(result, file, "", "is being checked…");
    queue = queue.then(async () => show(result, file, ...(await judge(file))));
    return result;
  });
  results.prepend(...added);
}

input.addEventListener("change", () => {
  verify(input.files);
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
  verify(event.dataTransfer.files);
});

// Records a query's search tree, and records it again when the user wants more of it, or only its labeling.

import "./tree.css";
import { button, checkbox, html, iconButton } from "../dom.ts";
import type { Frame } from "../frame.ts";
import { type RecordedNode, recordTree, type TreeRecording } from "../recording.ts";
import { counted } from "../../words.ts";
import { Explorer, ZOOM_STEP } from "./explorer.ts";

/** How many goals and answers are recorded at first, and after each request for more. */
const LIMITS = [200, 1000, 4000, 10_000];
const LONGEST_PREAMBLE = 15;

interface Settings {
  limit: number;
  onlyLabeling: boolean;
}

export async function drawTree(frame: Frame, query: string): Promise<void> {
  const record = ({ limit, onlyLabeling }: Settings): Promise<TreeRecording | null> =>
    frame.load(() => recordTree(frame.stage, query, limit, onlyLabeling));

  function show(recording: TreeRecording, settings: Settings): void {
    const explorer = new Explorer(frame, recording.nodes);
    const { viewport } = explorer;
    const change = async (changed: Partial<Settings>): Promise<void> => {
      const next = await record({ ...settings, ...changed });
      if (next) show(next, { ...settings, ...changed });
      else labeling.box.checked = settings.onlyLabeling;
    };
    const labeling = checkbox("Only labeling", settings.onlyLabeling, (onlyLabeling) => void change({ onlyLabeling }));
    const limit = LIMITS.find((larger) => larger > settings.limit);
    frame.mark("");
    frame.show(
      recording,
      frame.bar(
        html("span", { class: "pic-summary" }, summary(recording)),
        recording.ending === "stopped" && limit
          ? button("More nodes", () => void change({ limit }), { name: "more" })
          : null,
        recording.constrained ? labeling.element : null,
        checkbox("Fold dead ends", false, (fold) => explorer.foldDeadEnds(fold)).element,
      ),
      html(
        "div",
        { class: "pic-stage" },
        viewport.element,
        html(
          "div",
          { class: "pic-zoom" },
          iconButton("minus", "Zoom out", () => viewport.zoomBy(1 / ZOOM_STEP)),
          iconButton("plus", "Zoom in", () => viewport.zoomBy(ZOOM_STEP)),
          button("Fit", () => viewport.fit(), { title: "Show the whole tree" }),
        ),
      ),
      explorer.detail,
      explorer.player.element,
    );
  }

  const [whole, labeling] = [false, true].map((onlyLabeling) => ({ limit: LIMITS[0], onlyLabeling }));
  const first = await record(whole);
  if (!first) return;
  const second = isMostlyPosting(first) ? await record(labeling) : null;
  if (second?.nodes.some((node) => node.decided)) show(second, labeling);
  else show(first, whole);
}

/** Whether the search of a constraint program is hidden under a long trunk of goals that only state the problem. */
function isMostlyPosting({ constrained, nodes, ending }: TreeRecording): boolean {
  const firstDecision = nodes.findIndex((node) => node.decided);
  return (
    constrained &&
    (firstDecision > LONGEST_PREAMBLE ||
      (firstDecision < 0 && ending === "stopped" && !nodes.some((node) => node.kind === "answer")))
  );
}

function summary({ nodes, ending }: TreeRecording): string {
  const count = (kind: RecordedNode["kind"], noun: string): string =>
    counted(nodes.filter((node) => node.kind === kind).length, noun);
  return `${count("answer", "answer")}, ${count("failure", "failure")}, ${count("goal", "goal")}${ending === "stopped" ? " so far" : ""}`;
}

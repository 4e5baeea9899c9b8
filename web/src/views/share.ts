// Makes a link to the program, and the markup that embeds it in another page.

import { button, element } from "../dom.ts";
import { counted, messageOf } from "../words.ts";
import { writeLink } from "../work/link.ts";
import { consultGoal } from "../work/loads.ts";
import type { Work } from "../work/work.ts";
import { openDialog } from "./dialog.ts";
import { exercisesOf } from "./exercise.ts";

/** Mail and chat programs cut longer links short. */
const SAFE_LENGTH = 8000;

export const pageAddress = (): string => location.origin + location.pathname;

/** An exercise that loads the program, for the teacher to add queries to. */
export function exerciseTemplate(work: Work): string {
  const loads = work.program.files
    .filter((file) => file.load)
    .map(({ name }) => `?- ${consultGoal(name)}.\ntrue.\n\n`);
  return `% Write each query, and under it what it must give, as "Answers" shows it.\n\n${loads.join("")}`;
}

function copyable(label: string): { row: HTMLElement; field: HTMLInputElement } {
  const field = element("input", {
    readOnly: true,
    onfocus: () => field.setSelectionRange(0, field.value.length, "backward"),
  });
  const copy = button("Copy", async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Press Ctrl-C";
    }
  });
  return { row: element("div", { className: "copyable" }, element("label", {}, label, field), copy), field };
}

export async function showShare(
  work: Work,
  changes: { queries: (queries: string[]) => void; addExercise: () => void },
): Promise<void> {
  const link = copyable("Link");
  const embed = copyable("To embed in a course page");
  const remark = element("p", { className: "hint", role: "status" });
  const queries = element("textarea", { rows: 3, spellcheck: false, value: work.program.queries.join("\n") });
  const exercises = exercisesOf(work).map((file) => file.name);
  const addExercise = button("Add an exercise", () => {
    dialog.close();
    changes.addExercise();
  });
  const exercise =
    exercises.length > 0
      ? element(
          "p",
          {},
          `The link has the exercise ${exercises.join(", ")}. Students see which of its queries pass. Take your own solution out first.`,
        )
      : element("p", {}, addExercise, " Students then see which of its queries pass.");
  const teaching = element(
    "section",
    {},
    element("h3", {}, "For teachers"),
    element("label", {}, "Queries to click, one on each line", queries),
    exercise,
    embed.row,
  );
  const dialog = openDialog("Share", link.row, remark, teaching);

  async function update(): Promise<void> {
    try {
      const asked = work.program.queries;
      const fragment = await writeLink(work.program);
      if (asked !== work.program.queries) return;
      link.field.value = pageAddress() + fragment;
      const frame = element("iframe", {
        src: `${pageAddress()}?embed${fragment}`,
        title: work.program.title,
        width: "100%",
        height: "520",
      });
      // eslint-disable-next-line no-restricted-properties -- Reading it is safe, and quotes the attributes.
      embed.field.value = frame.outerHTML;
      const length =
        fragment.length > SAFE_LENGTH
          ? ` It has ${counted(link.field.value.length, "character")}, which some mail and chat programs cut short.`
          : "";
      remark.textContent = `The link holds the files and the query, and nothing is uploaded. Opening it runs nothing.${length}`;
    } catch (error) {
      link.field.value = embed.field.value = "";
      remark.textContent = messageOf(error);
    }
  }

  queries.oninput = () => {
    changes.queries(
      queries.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    );
    void update();
  };
  await update();
  link.field.focus();
}

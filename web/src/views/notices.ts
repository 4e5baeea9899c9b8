import { button, element, find } from "../dom.ts";

/** Shows a message under the header until it is dismissed. It replaces an earlier one on the same topic. */
export function notify(topic: string, text: string, ...actions: HTMLElement[]): void {
  const earlier = noticeOn(topic);
  if (earlier?.firstChild?.textContent === text) return;
  earlier?.remove();
  const close = button("×", () => dismiss(topic), { className: "quiet", ariaLabel: "Dismiss" });
  const notice = element("div", { className: "notice" }, element("p", {}, text), ...actions, close);
  notice.dataset.topic = topic;
  find("div", "notices").append(notice);
}

export function dismiss(topic: string): void {
  noticeOn(topic)?.remove();
}

function noticeOn(topic: string): Element | null {
  return find("div", "notices").querySelector(`[data-topic="${CSS.escape(topic)}"]`);
}

/** Says something to a screen reader. The transcript is not a live region, as a flood of output would drown the user. */
export function announce(text: string): void {
  find("div", "announcer").replaceChildren(element("p", {}, text));
}

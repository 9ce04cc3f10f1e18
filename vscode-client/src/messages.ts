/** Notifications turn `[text](address)` into a link, which may run a command. Text from a workspace must stay text. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (").replaceAll("`", "'");
}

/** What stands in backticks becomes code, and all else stays text. */
export function asMarkdown(sentence: string): string {
  const parts = sentence.replace(/\s+/g, " ").split("`");
  return parts.map((part, index) => (index % 2 === 1 && part ? `\`${part}\`` : part.replace(/[!-/:-@[-`{-~]/g, "\\$&"))).join("");
}

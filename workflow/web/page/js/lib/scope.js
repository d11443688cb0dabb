/**
 * Returns a function that calls enter(signal, ...keys) whenever its keys differ from the last ones.
 * The signal aborts at the next such call, or with the outer one.
 */
export function scope(enter, outer) {
  let current, leave;
  outer?.addEventListener("abort", () => leave?.abort());
  return (...keys) => {
    if (String(keys) === current) return;
    current = String(keys);
    leave?.abort();
    leave = new AbortController();
    enter(leave.signal, ...keys);
  };
}

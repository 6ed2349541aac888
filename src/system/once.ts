/** Keeps the first answer that is not a failure. */
export function once<Args extends unknown[], T>(find: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  let answer: Promise<T> | undefined;
  return (...args) => {
    answer ??= find(...args).catch((error) => {
      answer = undefined;
      throw error;
    });
    return answer;
  };
}

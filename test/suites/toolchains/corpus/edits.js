// A change is { path: new text, null to delete it, or a function of its old text and of all the old files }.

export const swap = (old, replacement) => (text) => {
  const changed = text.replace(old, () => replacement);
  if (changed === text) throw new Error(`no ${old} in ${text}`);
  return changed;
};
export const append = (more) => (text) => `${text}${more}\n`;
export const prepend = (more) => (text) => `${more}\n${text}`;
export const inTurn =
  (...edits) =>
  (text) =>
    edits.reduce((changed, edit) => edit(changed), text);
export const moved = (from, to, ...edits) => ({ [from]: null, [to]: (_, files) => inTurn(...edits)(files[from]) });
export const json = (more) => (text) => JSON.stringify({ ...JSON.parse(text), ...more }, null, 2);

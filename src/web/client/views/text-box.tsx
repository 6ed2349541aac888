interface Props {
  label: string;
  value: string;
  onChange(text: string): void;
}

/** Enter submits its form, and Shift+Enter starts a new line. */
export const TextBox = ({ label, value, onChange }: Props) => (
  <textarea
    rows={1}
    aria-label={label}
    placeholder={`${label}…`}
    value={value}
    onInput={(event) => onChange(event.currentTarget.value)}
    onKeyDown={(event) => {
      // An input method takes Enter to finish a word.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      event.currentTarget.form?.requestSubmit();
    }}
  />
);

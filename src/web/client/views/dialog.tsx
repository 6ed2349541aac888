import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Control } from "../lib/hooks.js";
import { Trouble } from "./parts.js";

interface Props {
  title: string;
  /** The words on the button that does it. */
  action: string;
  isReady?: boolean;
  control: Control;
  /** What is being done, while it takes long. */
  progress?: string | null;
  onSubmit(): void;
  onClose(): void;
  children: ComponentChildren;
}

/** Asks before an action, and stays open to show why it was refused. The browser keeps the focus in it, and gives that back. */
export function Dialog({ title, action, isReady = true, control, progress, onSubmit, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement | null>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  // Not the `close` event: it comes late, and would shut a dialog that was opened in the meantime.
  return (
    <dialog ref={dialog} aria-label={title} onCancel={onClose}>
      <form
        class="dialog"
        aria-busy={control.isBusy}
        onSubmit={(event) => {
          event.preventDefault();
          if (isReady && !control.isBusy) onSubmit();
        }}
      >
        <h2>{title}</h2>
        {children}
        {control.failure && <Trouble failure={control.failure} />}
        <footer class="controls">
          <span class="quiet" role="status">
            {control.isBusy && (progress ?? "Working…")}
          </span>
          <button type="button" onClick={onClose}>
            Close
          </button>
          <button type="submit" class="primary" disabled={!isReady}>
            {action}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

const DOUBLE_CLICK_MS = 2000;

let posted: { form: HTMLFormElement; at: number } | undefined;

/** Whether the browser is on its way to the answer to a form. */
export function hasPosted(): boolean {
  return posted !== undefined;
}

function onSubmit(event: SubmitEvent): void {
  const form = event.target as HTMLFormElement;
  if (form.method !== 'post') return;
  const isRepeat = posted?.form === form && Date.now() - posted.at < DOUBLE_CLICK_MS;
  const question = event.submitter?.dataset['confirm'];
  if (isRepeat || (question && !confirm(question))) event.preventDefault();
  else posted = { form, at: Date.now() };
}

/** Asks before what cannot be undone, posts a form once, and marks those that live updates must leave alone. */
export function watchForms(): void {
  document.addEventListener('submit', onSubmit);
  document.addEventListener('input', ({ target }) =>
    (target as Element).closest('form')?.setAttribute('data-edited', ''),
  );
  window.addEventListener('pageshow', () => (posted = undefined));
}

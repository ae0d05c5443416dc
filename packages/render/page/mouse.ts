/** Clicks with the events that a mouse sends. False if the page prevented what the click would do. */
export function clickOn(element: Element): boolean {
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { left, top, width, height } = element.getBoundingClientRect();
  const place = { clientX: left + width / 2, clientY: top + height / 2 };
  // The handler may be on a child, as in `li.next > a`.
  const hit = document.elementFromPoint(place.clientX, place.clientY);
  const target = hit && element.contains(hit) ? hit : element;
  const init = { ...place, bubbles: true, cancelable: true, composed: true, view: window, detail: 1 };
  const pointer = { ...init, pointerType: 'mouse', isPrimary: true };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup']) {
    target.dispatchEvent(type.startsWith('mouse') ? new MouseEvent(type, init) : new PointerEvent(type, pointer));
  }
  return target.dispatchEvent(new PointerEvent('click', pointer));
}

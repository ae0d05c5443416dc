/** Markup that is safe to send. Only the `html` tag makes it. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Html = Markup;
export type Content = Html | string | number | false | null | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === null || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value that is not itself `html`. Attributes must be quoted. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Markup(parts.reduce((text, part, index) => text + render(values[index - 1]) + part));
}

/** Gives each cell of a `<tr>` its heading's text as `data-label`. Text is escaped, so each `<` here opens a tag. */
export function labelCells(row: Html, headings: Content[]): Html {
  const labels = headings.map((heading) =>
    render(heading)
      .replace(/<[^>]*>/g, '')
      .trim(),
  );
  let column = 0;
  return new Markup(row.text.replace(/<td\b/g, () => `<td data-label="${labels[column++] ?? ''}"`));
}

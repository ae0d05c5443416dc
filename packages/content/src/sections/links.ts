// Blocks without the addresses of their links and images.
import { plainRun, type Block, type Run } from '../write/blocks.ts';

const unlinked = (run: Run): Run => ({
  kind: run.kind === 'image' ? 'text' : run.kind,
  text: run.text,
  gap: run.gap,
  marks: run.marks.filter((mark) => typeof mark === 'string'),
});

/** For an address that is too long to be written whole. Undefined if the run has none. */
export function withUrlAsText(run: Run): Run[] | undefined {
  const urls = [run.url ?? [], ...run.marks.map((mark) => (typeof mark === 'string' ? [] : mark.url))].flat();
  return urls.length > 0 ? [unlinked(run), ...urls.map(plainRun)].filter(({ text }) => text !== '') : undefined;
}

function runsWithoutUrls(runs: Run[]): Run[] {
  const kept: Run[] = [];
  let gap: Run['gap'] = '';
  for (const [index, run] of runs.entries()) {
    // An image parted the words around it.
    if (gap !== '\n') gap = run.gap || (run.kind === 'image' || runs[index - 1]?.kind === 'image' ? ' ' : gap);
    if (run.text === '') continue;
    kept.push({ ...unlinked(run), gap });
    gap = '';
  }
  return kept;
}

/** A link leaves its text, and an image its `alt` text. */
export function withoutUrls(blocks: Block[]): Block[] {
  return blocks.flatMap((block): Block | [] => {
    switch (block.kind) {
      case 'paragraph':
      case 'heading': {
        const runs = runsWithoutUrls(block.runs);
        return runs.length > 0 ? { ...block, runs } : [];
      }
      case 'quote':
        return { ...block, blocks: withoutUrls(block.blocks) };
      case 'list': {
        const items = block.items.map((item) => ({ ...item, blocks: withoutUrls(item.blocks) }));
        return { ...block, items: items.filter((item) => item.blocks.length > 0) };
      }
      case 'table': {
        const rows = block.rows.map((row) => row.map(runsWithoutUrls));
        return { ...block, header: block.header && block.header.map(runsWithoutUrls), rows };
      }
      case 'code':
      case 'rule':
        return block;
    }
  });
}

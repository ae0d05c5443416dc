// Firecrawl's browser actions, as those of the setting `action`.
import * as z from 'zod';
import { ofType } from './typed.ts';

const selector = z.string().min(1).max(1000);
export const milliseconds = z.int().min(0).max(60_000);

export const action = ofType('action', ['wait', 'click', 'scroll', 'write', 'press']).pipe(
  z.discriminatedUnion('type', [
    z
      .strictObject({ type: z.literal('wait'), milliseconds: milliseconds.optional(), selector: selector.optional() })
      .refine(
        (wait) => (wait.milliseconds === undefined) !== (wait.selector === undefined),
        'Give a wait either `milliseconds` or `selector`.',
      ),
    z.strictObject({ type: z.literal('click'), selector, all: z.boolean().optional() }),
    z.strictObject({
      type: z.literal('scroll'),
      direction: z.enum(['up', 'down']).default('down'),
      selector: selector.optional(),
    }),
    z.strictObject({ type: z.literal('write'), text: z.string() }),
    z.strictObject({ type: z.literal('press'), key: z.string() }),
  ]),
);

export function actionSetting(given: z.output<typeof action>): string {
  switch (given.type) {
    case 'wait':
      return given.selector ? `wait-for:${given.selector}` : `wait:${given.milliseconds}ms`;
    case 'click':
      return `${given.all ? 'click-all' : 'click'}:${given.selector}`;
    case 'scroll':
      return `scroll-${given.direction}:${given.selector ?? ''}`;
    case 'write':
      return `write:${given.text}`;
    case 'press':
      return `press:${given.key}`;
  }
}

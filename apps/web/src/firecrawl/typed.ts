import * as z from 'zod';

const asObject = (given: unknown): unknown => (typeof given === 'string' ? { type: given } : given);

/** Refuses another `type` by its name. */
export function ofType(kind: string, types: readonly string[]): z.ZodType<{ type: string }> {
  const error = ({ input }: { input: unknown }): string =>
    `crawlfleet lacks the ${kind} \`${String(input).slice(0, 100)}\`. It has ${types.join(', ')}.`;
  return z.preprocess(asObject, z.looseObject({ type: z.string().refine((type) => types.includes(type), { error }) }));
}

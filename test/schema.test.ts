// Keeps packages/database/schema.sql true. After a migration, `npm run schema` writes it again.
import { silentLog } from '@crawlfleet/model';
import { openDatabase } from '@crawlfleet/database';
import { expect, test } from 'vitest';
import { scratchFolder } from './support/scratch.ts';

const commentOn = (call: string, indent = '') => `coalesce('${indent}-- ' || ${call} || E'\\n', '')`;

const COLUMNS = `
  SELECT string_agg(concat(${commentOn('col_description(attrelid, attnum)', '  ')}, '  ', attname, ' ',
      format_type(atttypid, atttypmod), CASE WHEN attcollation = 950 THEN ' COLLATE "C"' END,
      CASE WHEN attnotnull THEN ' NOT NULL' END, CASE WHEN attidentity <> '' THEN ' GENERATED ALWAYS AS IDENTITY' END,
      ' DEFAULT ' || pg_get_expr(adbin, adrelid)), E',\\n' ORDER BY attnum)
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped`;

const KEYS = `
  SELECT string_agg(E',\\n  ' || pg_get_constraintdef(oid), '' ORDER BY contype, conname)
  FROM pg_constraint WHERE conrelid = c.oid AND contype <> 'n'`;

const INDEXES = `
  SELECT string_agg(E'\\n' || pg_get_indexdef(indexrelid) || ';', '' ORDER BY indexrelid::regclass::text)
  FROM pg_index WHERE indrelid = c.oid AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)`;

const DEFINITIONS = `
  SELECT relkind::text AS kind, relname::text AS name, CASE relkind
      WHEN 'v' THEN concat('CREATE VIEW ', relname, E' AS\\n', pg_get_viewdef(oid, true))
      ELSE concat(${commentOn("obj_description(oid, 'pg_class')")}, 'CREATE TABLE ', relname, E' (\\n', (${COLUMNS}), (${KEYS}),
        E'\\n)', ' WITH (' || array_to_string(reloptions, ', ') || ')', ';', (${INDEXES})) END AS text
  FROM pg_class c WHERE relnamespace = 'crawlfleet'::regnamespace AND relkind IN ('r', 'v')
  UNION ALL
  SELECT 'z', proname, rtrim(pg_get_functiondef(oid), E'\\n') || ';' FROM pg_proc WHERE pronamespace = 'crawlfleet'::regnamespace
  ORDER BY 1, 2`;

test('schema.sql is the sum of the migrations', async () => {
  const database = await openDatabase({
    databaseUrl: undefined,
    dataDir: scratchFolder(),
    create: true,
    log: silentLog,
  });
  const definitions = await database.query<{ text: string }>(DEFINITIONS).finally(() => database.close());
  const header = '-- `npm run schema` writes this file from the migrations. It is for reading, and is never run.';
  const text = [header, ...definitions.map((each) => each.text.replaceAll(' crawlfleet.', ' '))].join('\n\n');
  await expect(`${text}\n`).toMatchFileSnapshot('../packages/database/schema.sql');
});

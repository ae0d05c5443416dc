import { expect, test } from 'vitest';
import { silentLog } from '@crawlfleet/model';
import { describeDatabases } from '../../../../test/support/databases.ts';
import type { Sql, Statement } from '../database.ts';
import { MIGRATIONS } from '../migrations/index.ts';
import { checkSchema, migrate } from './schema.ts';

const next = MIGRATIONS.at(-1)!.version + 1;

describeDatabases('a database', (open) => {
  test('gives and takes the same types', async () => {
    const database = await open();
    const bytes = Uint8Array.from({ length: 300_000 }, (_, index) => index % 256);
    const [row] = await database.query<{ bytes: Buffer }>(
      `select $1::int8 as big, 1.5::numeric as decimal, $2::text as text, $3::bytea as bytes, $4::jsonb as json,
        $5::text[] as texts, $6::int8[] as bigs, $7::boolean as flag, $8::int as nothing,
        timestamptz '2020-01-02 03:04:05.678+02' as time`,
      [2 ** 52, "中文 '😀'", bytes, '{"a":[1]}', ['a,b', '"', '\\', 'NULL'], [1, 2 ** 40], true, null],
    );
    expect(row!.bytes.equals(bytes)).toBe(true);
    expect({ ...row, bytes: undefined }).toEqual({
      big: 2 ** 52,
      decimal: 1.5,
      text: "中文 '😀'",
      json: { a: [1] },
      texts: ['a,b', '"', '\\', 'NULL'],
      bigs: [1, 2 ** 40],
      flag: true,
      nothing: null,
      time: new Date('2020-01-02T01:04:05.678Z'),
    });
  });

  test('commits a transaction whole or not at all, and works on after errors', async () => {
    const database = await open();
    await database.query('create table numbers (n int primary key)');
    const insert = (sql: Sql, n: number) => sql.query('insert into numbers values ($1)', [n]);
    const outcomes = await Promise.allSettled([
      database.transaction((sql) => Promise.all([insert(sql, 1), insert(sql, 2)])),
      database.transaction((sql) => Promise.all([insert(sql, 3), insert(sql, 3), insert(sql, 4)])),
      database.query('selec $1', [1]),
      insert(database, 5),
      database.transaction(async (sql) => {
        await insert(sql, 6);
        throw new Error('changed my mind');
      }),
    ]);
    expect(outcomes).toMatchObject([
      { status: 'fulfilled' },
      { reason: { code: '23505' } },
      { reason: { code: '42601' } },
      { status: 'fulfilled' },
      { reason: { message: 'changed my mind' } },
    ]);
    expect(await database.query('select array_agg(n order by n) as all from numbers')).toEqual([{ all: [1, 2, 5] }]);

    const ended = await database.transaction(async (sql) => sql);
    await expect(insert(ended, 7)).rejects.toThrow('after its transaction');
  });

  test('runs a batch all or nothing, and again after an error', async () => {
    const database = await open();
    await database.query('create table words (n int primary key, word text)');
    const add = (n: number): Statement => ['insert into words values ($1, $2) returning n', [n, 'a']];
    const count: Statement = ['select count(*) from words', []];
    const batch = (added: Statement[]) => database.session((sql) => sql.batch({ added, none: [], count }));

    // The server refuses the statement after the error, and so has not prepared it.
    await expect(batch([add(1), add(1)])).rejects.toMatchObject({ code: '23505' });
    expect(await batch([add(1), add(2)])).toEqual({ added: [{ n: 1 }, { n: 2 }], none: [], count: [{ count: 2 }] });

    const addTwo = (last: number) =>
      database.transaction(async (sql) => {
        await sql.query(...add(3));
        return sql.commit({ added: add(last), count });
      });
    await expect(addTwo(1)).rejects.toMatchObject({ code: '23505' });
    expect(await addTwo(4)).toEqual({ added: [{ n: 4 }], count: [{ count: 4 }] });
  });

  test('runs a statement again that failed among its first uses', async () => {
    const database = await open();
    await database.query('create table numbers (n int primary key)');
    const insert = (numbers: number[]) =>
      database.transaction((sql) => Promise.all(numbers.map((n) => sql.query('insert into numbers values ($1)', [n]))));
    await expect(insert([1, 1, 2])).rejects.toMatchObject({ code: '23505' });
    await insert([1, 2]);
    expect(await database.query('select count(*) from numbers')).toEqual([{ count: 2 }]);
  });

  test('applies later migrations once, and refuses a schema that is too new', async () => {
    const database = await open();
    const compatible = [...MIGRATIONS, { version: next, oldestReader: 1, sql: 'create table a (); create table b ()' }];
    await Promise.all([1, 2, 3].map(() => migrate(database, silentLog, compatible)));
    expect(await checkSchema(database)).toBe(next);

    const breaking = { version: next + 1, oldestReader: next + 1, sql: 'drop table a' };
    const broken = { version: next + 2, oldestReader: 1, sql: 'drop table missing' };
    await expect(migrate(database, silentLog, [...compatible, breaking, broken])).rejects.toThrow('missing');
    expect(await checkSchema(database)).toBe(next);

    await migrate(database, silentLog, [...compatible, breaking]);
    await expect(checkSchema(database)).rejects.toMatchObject({ code: 'schema_too_new' });
    await expect(migrate(database, silentLog)).rejects.toMatchObject({ code: 'schema_too_new' });
  });
});

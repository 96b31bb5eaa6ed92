import type pg from 'pg';

/** What a team would paste into a prompt. */
export async function schemaOf(client: pg.Client): Promise<string> {
  const { rows } = await client.query<{ line: string }>(
    `select format('%I (%s)', table_name, string_agg(format('%I %s', column_name, data_type), ', ' order by ordinal_position)) as line
     from information_schema.columns where table_schema = any(current_schemas(false))
     group by table_schema, table_name order by 1`,
  );
  return rows.map(({ line }) => line).join('\n');
}
